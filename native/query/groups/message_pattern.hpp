#pragma once

#include "base/buffer.hpp"

namespace cborseek {

// Appends the pattern of some text as a CBOR item. The pattern has `#` for each word that has a
// digit, where a word is a run of ASCII letters, digits and `_`.
void appendMessagePattern(Buffer& out, ByteView text);

}  // namespace cborseek
