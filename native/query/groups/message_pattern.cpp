#include "query/groups/message_pattern.hpp"

#include "cbor/wire/head.hpp"
#include "index/stripe/words.hpp"

namespace cborseek {
namespace {

// One UUID in 25 has a group of four letters, as in `#-abcd-#`.
bool endsInUuidGroup(ByteView pattern) {
  if (pattern.size() < 8 || pattern[pattern.size() - 2] != '-') return false;
  const std::string_view end = asText(pattern.last(8));
  return end.starts_with("#-") && end.find_first_not_of("abcdefABCDEF", 2) == 6;
}

}  // namespace

void appendMessagePattern(Buffer& out, ByteView text) {
  enum Class : uint8_t { Other, Letter, Digit };
  static constexpr auto kClasses = [] {
    std::array<Class, 256> classes{};
    for (unsigned byte = 0; byte < classes.size(); ++byte)
      classes.at(byte) = byte - '0' < 10                          ? Digit
                         : isWordByte(static_cast<uint8_t>(byte)) ? Letter
                                                                  : Other;
    return classes;
  }();

  // The pattern is no longer than the text. It is made past the room that its head may take.
  uint8_t* const start = out.room(kMaxHeadSize + text.size()) + kMaxHeadSize;
  uint8_t* to = start;
  const uint8_t* const end = text.data() + text.size();
  for (const uint8_t* from = text.data(); from != end;) {
    if (kClasses[*from] != Digit) {
      *to++ = *from++;
      continue;
    }
    while (to != start && kClasses[to[-1]] != Other) --to;
    while (from != end && kClasses[*from] != Other) ++from;
    *to++ = '#';
    if (endsInUuidGroup({start, to})) to = std::ranges::copy(asBytes("#-#"), to - 6).out;
  }
  const auto size = static_cast<size_t>(to - start);
  const unsigned width = argumentWidth(size);
  uint8_t* const item = start - kMaxHeadSize;
  std::memmove(item + 1 + width, start, size);
  item[0] = initialByte(Kind::Text,
                        static_cast<uint8_t>(width == 0 ? size : 24 + std::countr_zero(width)));
  for (unsigned byte = 0; byte < width; ++byte)
    item[width - byte] = static_cast<uint8_t>(size >> (8 * byte));
  out.commit(1 + width + size);
}

}  // namespace cborseek
