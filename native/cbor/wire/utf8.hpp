#pragma once

#include "base/buffer.hpp"

namespace cborseek::utf8 {

inline constexpr char32_t kReplacement = 0xfffd;
inline constexpr uint64_t kHighBits = 0x8080808080808080U;

struct Character {
  char32_t value;
  uint8_t size;
  // If the character is invalid, `value` is U+FFFD and `size` covers the maximal bad subpart, as
  // `TextDecoder` counts it.
  bool valid;
};

// The first character of non-empty `bytes`. Overlong forms, surrogates and values past U+10FFFF are
// invalid.
inline Character decode(ByteView bytes) {
  const uint8_t lead = bytes[0];
  if (lead < 0x80) return {lead, 1, true};
  if (lead < 0xc2 || lead > 0xf4) return {kReplacement, 1, false};

  const uint8_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  uint8_t least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  uint8_t most = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  char32_t value = lead & (0x7fU >> size);
  for (uint8_t i = 1; i < size; ++i) {
    if (i == bytes.size() || bytes[i] < least || bytes[i] > most) return {kReplacement, i, false};
    value = value << 6 | (bytes[i] & 0x3fU);
    least = 0x80;
    most = 0xbf;
  }
  return {value, size, true};
}

inline bool isAscii(ByteView bytes) {
  const size_t size = bytes.size();
  uint64_t bits = 0;
  if (size >= 8) {
    for (size_t at = 0; at + 8 < size; at += 8) bits |= load<uint64_t>(&bytes[at]);
    bits |= load<uint64_t>(&bytes[size - 8]);
  } else if (size >= 4) {
    bits = load<uint32_t>(bytes.data()) | load<uint32_t>(&bytes[size - 4]);
  } else if (size != 0) {
    bits = bytes[0] | bytes[size / 2] | bytes[size - 1];
  }
  return (bits & kHighBits) == 0;
}

// The length of the longest valid prefix.
size_t validLength(ByteView bytes);

inline bool isValid(ByteView bytes) { return isAscii(bytes) || validLength(bytes) == bytes.size(); }

void append(Buffer& out, char32_t character);

// Appends `bytes` as UTF-16 in host order, with U+FFFD for what is invalid. Returns whether all was
// valid.
bool appendAsUtf16(Buffer& out, ByteView bytes);

[[noreturn]] void failInvalid(uint64_t offset);

}  // namespace cborseek::utf8
