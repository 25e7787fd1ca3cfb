// Values that queries take by their meaning, and that decoding leaves as they are stored.
#pragma once

#include "cbor/value/scalar.hpp"

namespace cborseek {

// The limits within which a decimal counts as a number: a mantissa of this many bytes (154 digits),
// and an exponent past the range of a float.
inline constexpr size_t kLongestMantissa = 64;
inline constexpr uint64_t kLargestExponent = 400;

// A decimal fraction, a UUID, a day or an extended time. `Other` for any other tag or content.
Scalar readStandardTag(Resolver& resolver, const Value& tag);

// A map that is a time, such as `{ $date }` or `{ seconds, nanos }`. Otherwise `Other`.
Scalar readTimeMap(Resolver& resolver, const Value& map);

}  // namespace cborseek
