#pragma once

#include "base/buffer.hpp"

namespace cborseek {

// Appends `bytes` as lower-case hexadecimal digits.
inline void appendHex(Buffer& out, ByteView bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  uint8_t* to = out.extend(2 * bytes.size());
  for (const uint8_t byte : bytes) {
    *to++ = kDigits[byte >> 4];
    *to++ = kDigits[byte & 15];
  }
}

}  // namespace cborseek
