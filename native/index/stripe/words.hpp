// The words that go into filters.
#pragma once

#include "base/buffer.hpp"
#include "index/stripe/hash.hpp"

namespace cborseek {

// A block that has a number has this hash too, since a search for digits may find the number.
inline constexpr uint64_t kNumberWord = 0x9e3779b97f4a7c15U;

constexpr bool isWordByte(uint8_t byte) {
  return ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || (byte >= '0' && byte <= '9') ||
         byte == '_';
}

// Calls `take(hash)` for each run of ASCII letters, digits and `_`, whatever its case. Any other
// character ends one, so that no table of Unicode is part of the format.
template <class Take>
void forEachWord(ByteView text, Buffer& scratch, Take take) {
  for (size_t at = 0; at < text.size(); ++at) {
    scratch.clear();
    for (; at < text.size() && isWordByte(text[at]); ++at) scratch.push(text[at] | 0x20);
    if (!scratch.empty()) take(xxh64(scratch.view()));
  }
}

}  // namespace cborseek
