#include "tools/repair/guesser.hpp"

#include "index/holes.hpp"

namespace cborseek::repair {
namespace {

constexpr unsigned kChainLength = 3;
constexpr uint64_t kCreditPerByte = 64;
// How many bytes an attempt may read before it uses the shared allowance.
constexpr uint64_t kFreeBytes = 512;
constexpr uint64_t kBytesPerLook = 4096;
constexpr uint64_t kOpeningKeys = 2;
constexpr uint64_t kLongestKey = 32;

bool holeAt(Reader& in, uint64_t offset) {
  const uint64_t length = std::min(kLeastHole, in.end() - offset);
  return std::ranges::all_of(in.read(offset, length), [](uint8_t byte) { return byte == 0; });
}

// A map's first keys, or a tag's number. Empty for anything else.
std::string openingAt(Reader& in, uint64_t offset) {
  std::string opening;
  const auto add = [&](uint64_t begin, uint64_t end) {
    opening += asText(in.read(begin, std::min(end - begin, kLongestKey)));
  };
  damageFrom([&] {
    const Head head = readHead(in, offset);
    uint64_t key = offset + head.size;
    if (head.kind == Kind::Tag) add(offset, key);
    for (uint64_t i = 0; head.kind == Kind::Map && i < std::min(head.argument, kOpeningKeys); ++i) {
      if (i != 0) key = skip(in, key, 2);
      add(key, skip(in, key));
    }
  });
  return opening;
}

}  // namespace

std::optional<uint64_t> Guesser::find(Span within, RecordTypes types) {
  // With no record to go by, nearly any byte would pass for a scalar.
  if (types.empty()) types = RecordTypes::containers();
  if (const std::optional<uint64_t> example = std::exchange(example_, {})) {
    Reader in(log_.source());
    usualOpening_ = openingAt(in, *example);
  }
  while (within.begin < within.end) {
    const Span lost = log_.unreadableFrom(within.begin);
    const auto found = findReadable({within.begin, std::min(within.end, lost.begin)}, types);
    if (found) return found;
    within.begin = lost.end;
  }
  return {};
}

std::optional<uint64_t> Guesser::findReadable(Span within, RecordTypes types) {
  Reader in(log_.source(), within.end);
  // Where no two records start alike, the second item of a chain is the best guess. The bytes
  // before it are still tried, since a false first item may have swallowed records.
  uint64_t fallback = UINT64_MAX;
  for (uint64_t offset = within.begin; offset < within.end; ++offset, credit_ += kCreditPerByte) {
    if (offset == fallback) return offset;
    if (offset % kBytesPerLook == 0) progress_.report(offset);
    if (!types.has(RecordTypes::at(in, offset)) || holeAt(in, offset)) continue;
    const std::optional<Chain> chain = chainAt(in, offset, types);
    if (!chain) continue;

    // A map that ends a record is followed by records too, but it starts otherwise than they do.
    const std::string opening = openingAt(in, offset);
    if (opening == usualOpening_) return offset;
    if (chain->endsAfterFirst ? !usualOpening_ : opening == openingAt(in, chain->second))
      return offset;
    if (!chain->endsAfterFirst) fallback = std::min(fallback, chain->second);
  }
  return {};
}

std::optional<Guesser::Chain> Guesser::chainAt(Reader& in, uint64_t offset, RecordTypes types) {
  Chain chain{offset, false};
  for (unsigned length = 0; length < kChainLength; ++length) {
    if (length == 1) chain.second = offset;
    if (length != 0 && (offset == in.end() || holeAt(in, offset) || hasFramePrefix(in, offset))) {
      chain.endsAfterFirst = length == 1;
      break;
    }
    if (!types.has(RecordTypes::at(in, offset))) return {};
    const std::optional<uint64_t> end = tryToSkip(in, offset);
    // Two records are enough before a torn tail or more damage.
    if (!end) return length + 1 == kChainLength ? std::optional(chain) : std::nullopt;
    offset = *end;
  }
  return chain;
}

// In steps, since a skipper that throws does not say how far it came.
std::optional<uint64_t> Guesser::tryToSkip(Reader& in, uint64_t offset) {
  Skipper item(offset);
  bool whole = false;
  damageFrom([&] {
    while (!(whole = item.advance(in, item.offset() + kFreeBytes))) {
      const bool stuck = std::exchange(offset, item.offset()) == item.offset();
      if (stuck || credit_ < kFreeBytes || item.leastEnd() > in.end()) break;
      credit_ -= kFreeBytes;
    }
  });
  return whole ? std::optional(item.offset()) : std::nullopt;
}

}  // namespace cborseek::repair
