// Values that queries take by their meaning, and that decoding leaves as they are stored.
#pragma once

#include "cbor/value/scalar.hpp"

namespace cborseek {

// A decimal fraction, a UUID, a day or an extended time. `Other` for any other tag or content.
Scalar readStandardTag(Resolver& resolver, const Value& tag);

// A map that is a time, such as `{ $date }` or `{ seconds, nanos }`. Otherwise `Other`.
Scalar readTimeMap(Resolver& resolver, const Value& map);

}  // namespace cborseek
