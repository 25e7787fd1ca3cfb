// Values that queries take by their meaning, and that decoding leaves as they are stored.
#pragma once

#include "cbor/value/scalar.hpp"

namespace cborseek {

// Of 154 digits, and past the range of a float. Beyond them a decimal is no number.
inline constexpr size_t kLongestMantissa = 64;
inline constexpr uint64_t kLargestExponent = 400;

// A decimal fraction, a UUID, a day or an extended time. `Other` for any other tag or content.
Scalar readStandardTag(Resolver& resolver, const Value& tag);

// A map that is a time, such as `{ $date }` or `{ seconds, nanos }`. Otherwise `Other`.
Scalar readTimeMap(Resolver& resolver, const Value& map);

}  // namespace cborseek
