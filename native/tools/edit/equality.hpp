#pragma once

#include "base/bytes.hpp"
#include "base/limits.hpp"

namespace cborseek {

// RFC 6902's equality, for two items that stand alone. Numbers compare by value, a keyword as its
// name, a typed array as its numbers, and maps and sets in any order. Other tags must match.
bool sameValue(ByteView a, ByteView b, const Limits& limits);

}  // namespace cborseek
