#include "query/sinks/aggregation.hpp"

#include <cmath>

namespace cborseek {
namespace {

int64_t floorModulo(int64_t value, int64_t width) { return (value % width + width) % width; }

std::optional<Scalar> floorNumber(Scalar number, double width) {
  // Equal numbers must land in the same bucket, whatever their form.
  const double size = std::abs(number.real);
  if (number.form == Scalar::Form::Float && size < 0x1p64 && size == std::floor(size))
    number = Scalar::integer(static_cast<uint64_t>(size) - (number.real < 0), number.real < 0);
  if (number.form == Scalar::Form::Integer && width == std::floor(width)) {
    const auto step = static_cast<uint64_t>(width);
    const uint64_t multiple = number.magnitude - number.magnitude % step;
    if (!number.negative) return Scalar::integer(multiple);
    if (multiple <= UINT64_MAX - step) return Scalar::integer(multiple + step - 1, true);
  }
  const double start = std::floor(number.toDouble() / width) * width;
  return std::isfinite(start) ? std::optional(Scalar::floating(start)) : std::nullopt;
}

Instant floorInstant(Instant time, double seconds) {
  // Past this, ten times a width in nanoseconds would overflow.
  constexpr double kWidestWithFraction = 9e8;
  if (seconds == std::floor(seconds) || seconds > kWidestWithFraction)
    return {time.seconds - floorModulo(time.seconds, static_cast<int64_t>(seconds)), 0};

  // The nanoseconds since 1970 may not fit in 64 bits, so their remainder is built digit by digit.
  const int64_t width = std::max<int64_t>(std::llround(seconds * 1e9), 1);
  int64_t excess = floorModulo(time.seconds, width);
  for (int64_t scale = 1; scale < Instant::kNanosPerSecond; scale *= 10)
    excess = excess * 10 % width;
  const int64_t nanos = time.nanos - (excess + time.nanos) % width;
  const int64_t fraction = floorModulo(nanos, Instant::kNanosPerSecond);
  return {time.seconds + (nanos - fraction) / Instant::kNanosPerSecond,
          static_cast<uint32_t>(fraction)};
}

}  // namespace

std::optional<Scalar> Bucket::floor(const Scalar& value) const {
  if (value.type == Scalar::Type::Number) return floorNumber(value, width);
  const std::optional<Instant> time = value.asInstant();
  return time ? std::optional(Scalar::time(floorInstant(*time, seconds))) : std::nullopt;
}

}  // namespace cborseek
