#pragma once

#include <compare>
#include <optional>

#include "cbor/value/decimal.hpp"

namespace cborseek {

// A point in time, to the nanosecond, within the range of a JavaScript `Date`.
struct Instant {
  static constexpr int64_t kNanosPerSecond = 1'000'000'000;
  static constexpr int64_t kSecondsPerDay = 86'400;

  int64_t seconds = 0;
  uint32_t nanos = 0;

  // Rounds down to the nanosecond.
  static std::optional<Instant> fromSeconds(const Decimal& seconds);
  // Rounds to the microsecond, and after the year 2106 to the millisecond, so that the nearest
  // float to a decimal time reads as that time.
  static std::optional<Instant> fromSeconds(double seconds);

  Decimal toSeconds() const;

  auto operator<=>(const Instant&) const = default;
};

// Appends an instant as tag 1 if that reads back exactly, and otherwise as tag 0.
void appendInstant(Buffer& out, Instant instant);

}  // namespace cborseek
