#include "index/item_scanner.hpp"

#include "index/frame.hpp"
#include "resolve/dictionary.hpp"
#include "wire/tags.hpp"

namespace cborseek {
namespace {

bool isZero(uint8_t byte) { return byte == 0; }

// The text that cbor-x bundles after an item would pass for records.
void refuseBundle(Reader& in, Span item) {
  forEachHead(in, item, [](uint64_t offset, const Head& head) {
    if (head.isTag(tag::kBundledStrings)) failBundledStrings(offset);
  });
}

}  // namespace

ItemScanner::ItemScanner(Reader& in, uint64_t offset, Rules rules)
    : in_(in), offset_(offset), rules_(rules) {
  if (rules.unsealed && rules.refuseFrames) claimedDataEnd_ = readTrailer(in, in.end());
}

std::optional<Item> ItemScanner::next() {
  if (stopped_ || offset_ >= in_.end()) return {};
  try {
    if (const std::optional<Item> item = scan()) {
      offset_ = item->span.end;
      lastTagged_ = item->hasTags ? item->span : Span{};
      return item;
    }
  } catch (const Error& error) {
    if (error.code == code::kFileChanged) throw;
    damage_ = error;
  }
  stopped_ = true;
  return {};
}

std::optional<Item> ItemScanner::scan() {
  const uint8_t initial = in_.byte(offset_);
  const bool isFrame = initial == asBytes(kFramePrefix)[0] && hasFramePrefix(in_, offset_);
  // A record may end as a trailer does, but does not also point at its own start.
  if (claimedDataEnd_ == offset_ && (offset_ != 0 || isFrame) &&
      offset_ + kFramePrefix.size() < in_.end()) {
    fail(code::kBadIndex, "the index frame is damaged", offset_);
  }

  Skipper skipper(offset_);
  if (!(rules_.suspects != nullptr ? skipper.inspect(in_, *rules_.suspects)
                                   : skipper.advance(in_))) {
    if (rules_.unsealed) return {};
    fail(code::kTruncated, "the data ends inside an item", offset_);
  }
  const Span span{offset_, skipper.offset()};

  const auto kind = static_cast<Kind>(initial >> 5);
  if (kind == Kind::Text) refuseBundle(in_, lastTagged_);
  if (rules_.unsealed && kind >= Kind::Array && kind <= Kind::Tag && holeFollows(span))
      [[unlikely]] {
    stopAtHole(span.end);
    if (isFrame || holeReachesInto(span)) return {};
  }
  if (isFrame) [[unlikely]] {
    if (rules_.refuseFrames) {
      fail(code::kBadIndex,
           "an index frame stands among the records, as after joining sealed files", offset_);
    }
    ++strayFrames_;
  }
  return Item{span, skipper.sawTag()};
}

bool ItemScanner::holeFollows(Span item) {
  try {
    return in_.contains(item.end, kLeastHole) && in_.byte(item.end) == 0 &&
           std::ranges::all_of(in_.read(item.end, kLeastHole), isZero);
  } catch (const Error& error) {
    // A damaged compressed frame or a cut is the next item's loss, not this one's.
    if (error.code != code::kBadCompression && error.code != code::kFileChanged) throw;
    return false;
  }
}

// Zeros complete any partial item. An item's own last bytes may be zero too, but no number has more
// than eight, and a hole starts where a write ended or on a sector boundary.
bool ItemScanner::holeReachesInto(Span item) {
  constexpr uint64_t kSector = 512;
  for (uint64_t at = item.end - 1; at > item.begin && in_.byte(at) == 0; --at) {
    if (at % kSector == 0 || item.end - at > sizeof(uint64_t)) return true;
  }
  return false;
}

// A hole that runs to the end of the file is a torn tail.
void ItemScanner::stopAtHole(uint64_t start) {
  stopped_ = true;
  for (uint64_t at = start; at < in_.end();) {
    const ByteView bytes = in_.atLeast(at, 1);
    const auto zeros =
        static_cast<uint64_t>(std::ranges::find_if_not(bytes, isZero) - bytes.begin());
    at += zeros;
    if (zeros == bytes.size()) continue;
    damage_.emplace(code::kDamaged,
                    std::to_string(at - start) +
                        " zero bytes stand between records, as a power loss leaves them",
                    start);
    return;
  }
}

}  // namespace cborseek
