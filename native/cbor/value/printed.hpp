// Numbers and times as text, with every digit that was stored.
#pragma once

#include "cbor/value/scalar.hpp"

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
// As `appendTime`, on clocks that are `offset` seconds ahead of UTC.
bool appendInstantText(Buffer& out, Instant time, int64_t offset = 0);

// Appends a number, a time, a boolean or null as a line of JSON shows it, and any other value not
// at all.
void appendPrinted(Buffer& out, const Scalar& value);

}  // namespace cborseek::print
