#include "cbor/resolve/key.hpp"

#include <atomic>

#include "cbor/wire/skipper.hpp"
#include "cbor/wire/tags.hpp"

namespace cborseek {
namespace {

constexpr uint8_t kKeywordTagSize = 2;

bool startsText(uint8_t initial) { return static_cast<Kind>(initial >> 5) == Kind::Text; }

uint64_t nextListId() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

Key classify(ByteView encoded) {
  if (startsText(encoded[0])) return {encoded, Key::Type::Text, headSize(encoded[0])};
  if (encoded[0] == initialByte(Kind::Tag, 24) && encoded[1] == tag::kIdentifier) {
    const uint8_t text = encoded[kKeywordTagSize];
    const size_t colon = kKeywordTagSize + headSize(text);
    if (startsText(text) && colon < encoded.size() && encoded[colon] == ':') {
      return {encoded, Key::Type::Keyword, static_cast<uint8_t>(colon + 1)};
    }
  }
  return {encoded, Key::Type::Other, 0};
}

}  // namespace

Key::Key(ByteView encoded) : Key(classify(encoded)) {}

void appendKeyword(Buffer& out, std::string_view name) {
  appendHead(out, Kind::Tag, tag::kIdentifier);
  appendHead(out, Kind::Text, name.size() + 1);
  out.push(':');
  out.append(name);
}

KeyList::KeyList(Buffer encoded, uint64_t count, uint64_t offset)
    : encoded_(std::move(encoded)), id_(nextListId()) {
  const MemorySource source(encoded_.view());
  Reader in(source);
  std::vector<std::string_view> sorted;
  for (uint64_t at = 0; keys_.size() < count;) {
    const uint64_t end = skip(in, at);
    sorted.push_back(asText(keys_.emplace_back(in.read(at, end - at)).encoded()));
    at = end;
  }
  std::ranges::sort(sorted);
  if (std::ranges::adjacent_find(sorted) != sorted.end()) {
    fail(code::kBadTagContent, "a shared list of keys has a duplicate", offset);
  }
}

}  // namespace cborseek
