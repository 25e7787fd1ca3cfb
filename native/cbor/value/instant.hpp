#pragma once

#include <compare>
#include <optional>

#include "base/buffer.hpp"

namespace cborseek {

// A point in time, to the nanosecond, within the range of a JavaScript `Date`.
struct Instant {
  static constexpr int64_t kNanosPerSecond = 1'000'000'000;

  int64_t seconds = 0;
  uint32_t nanos = 0;

  // RFC 3339, also with a space for the `T`. A leap second reads as the second after it.
  static std::optional<Instant> fromText(std::string_view text);
  // Rounds to the microsecond, and after the year 2106 to the millisecond, so that the nearest
  // float to a decimal time reads as that time.
  static std::optional<Instant> fromSeconds(double seconds);

  auto operator<=>(const Instant&) const = default;
};

// As tag 1 where that reads back exactly, and otherwise as tag 0.
void appendInstant(Buffer& out, Instant instant);

}  // namespace cborseek
