// Numbers and times as text, with every digit that was stored.
#pragma once

#include "cbor/resolve/value.hpp"

namespace cborseek::print {

// Decimal digits take quadratic time, so a longer bignum is printed as its bytes.
inline constexpr size_t kLongestBignum = 1024;

// As in a head, a negative integer is -1 - `argument`.
void appendInteger(Buffer& out, uint64_t argument, bool negative = false);
void appendBignum(Buffer& out, ByteView argument, bool negative);

// The fewest digits that read back as `number`, always with a point or an exponent. Otherwise
// `NaN`, `Infinity` or `-Infinity`.
void appendFloat(Buffer& out, double number);

// Seconds since 1970 as RFC 3339 text in UTC, with three decimals or as many more as were stored.
// Returns false, with nothing appended, unless `seconds` is a number within the years 0 to 9999.
bool appendTime(Buffer& out, const Value& seconds);

}  // namespace cborseek::print
