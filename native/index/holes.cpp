#include "index/holes.hpp"

#include "cbor/wire/skipper.hpp"
#include "index/frame.hpp"

namespace cborseek {
namespace {

constexpr uint64_t kSector = 512;
constexpr unsigned kScalarsToConvince = 16;
static_assert(kScalarsToConvince * kMaxHeadSize + kFramePrefix.size() < kHoleLookahead);

bool isZero(uint8_t byte) { return byte == 0; }

// Whether the items from `offset` on go on as a log of numbers would, to its end or its frame.
bool scalarsFollow(Reader& in, uint64_t offset) {
  for (unsigned count = 0; count < kScalarsToConvince && offset < in.end(); ++count) {
    if (showsHole(static_cast<Kind>(in.byte(offset) >> 5))) return hasFramePrefix(in, offset);
    Skipper item(offset);
    try {
      if (!item.advance(in)) break;
    } catch (const Error& error) {
      if (error.code != code::kMalformed) throw;
      return false;
    }
    offset = item.offset();
  }
  return true;
}

}  // namespace

bool mayBeHole(Reader& in, uint64_t offset) {
  try {
    return in.contains(offset, kLeastHole) && in.byte(offset) == 0 &&
           std::ranges::all_of(in.read(offset, kLeastHole), isZero);
  } catch (const Error& error) {
    // That damage belongs to the item at that offset, and is not a hole.
    if (!error.hidesBytes() && error.code != code::kFileChanged) throw;
    return false;
  }
}

uint64_t endOfZeros(Reader& in, uint64_t offset) {
  while (offset < in.end()) {
    const ByteView bytes = in.atLeast(offset, 1);
    const auto other = std::ranges::find_if_not(bytes, isZero);
    offset += static_cast<uint64_t>(other - bytes.begin());
    if (other != bytes.end()) break;
  }
  return offset;
}

bool startsWithHole(Reader& in, uint64_t begin) {
  if (!mayBeHole(in, begin)) return false;
  const uint64_t end = endOfZeros(in, begin);
  // What follows a hole may itself start with the zeros of a number.
  const bool wholeSectors = end - begin >= kSector && end % kSector < sizeof(uint64_t);
  return end == in.end() || wholeSectors || !scalarsFollow(in, end);
}

// Zeros complete any partial item. An item's own last bytes may be zero too, but no number has more
// than eight, and a hole starts where a write ended or on a sector boundary.
bool holeReachesInto(Reader& in, Span item) {
  for (uint64_t at = item.end - 1; at > item.begin && in.byte(at) == 0; --at) {
    if (at % kSector == 0 || item.end - at > sizeof(uint64_t)) return true;
  }
  return false;
}

Error holeError(Span hole) {
  return {code::kDamaged,
          std::to_string(hole.size()) +
              " zero bytes stand in place of records, as a power loss leaves them",
          hole.begin};
}

}  // namespace cborseek
