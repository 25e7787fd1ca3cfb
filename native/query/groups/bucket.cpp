#include "query/groups/bucket.hpp"

#include <chrono>
#include <cmath>

namespace cborseek {
namespace {

int64_t floorModulo(int64_t value, int64_t width) {
  const int64_t rest = value % width;
  return rest < 0 ? rest + width : rest;
}

}  // namespace

Bucket::Bucket(double width, double seconds, const ValueRules& rules)
    : width_(width), numerator_(width), seconds_(seconds), rules_(&rules) {
  // Beyond these, the two are not exact as floats.
  constexpr int64_t kMostPlaces = 22;
  constexpr size_t kMostDigits = 15;
  const Decimal written = Decimal::ofFloat(width);
  const int64_t places = -written.exponent();
  if (places <= 0 || places > kMostPlaces || written.digits().size() > kMostDigits) return;
  numerator_ = written.timesTenTo(places).toDouble();
  denominator_ = Decimal(false, "1", places).toDouble();
}

std::optional<Scalar> Bucket::floorNumber(Scalar number) const {
  if (number.form == Scalar::Form::Fraction && width_ == std::floor(width_) &&
      std::abs(number.real) < 0x1p52)
    number = Scalar::floating(number.toDecimal().floor().toDouble());
  // Equal numbers must land in the same bucket, whatever their form.
  const double size = std::abs(number.real);
  if (number.form == Scalar::Form::Float && size < 0x1p64 && size == std::floor(size))
    number = Scalar::integer(static_cast<uint64_t>(size) - (number.real < 0), number.real < 0);
  if (number.form == Scalar::Form::Integer && width_ == std::floor(width_)) {
    const auto step = static_cast<uint64_t>(width_);
    const uint64_t multiple = number.magnitude - number.magnitude % step;
    if (!number.negative) return Scalar::integer(multiple);
    if (multiple <= UINT64_MAX - step) return Scalar::integer(multiple + step - 1, true);
  }
  // 0.3 / 0.1 is under 3, and 6 × 0.1 is over 0.6, but 6 / 10 is the float that is written 0.6.
  const double value = number.toDouble();
  const auto startOf = [&](double count) { return count * numerator_ / denominator_; };
  double count = std::floor(value / width_);
  if (startOf(count + 1) <= value) ++count;
  else if (startOf(count) > value) --count;
  const double start = startOf(count);
  return std::isfinite(start) ? std::optional(Scalar::floating(start)) : std::nullopt;
}

Instant Bucket::floorByCalendar(Instant time) const {
  namespace chrono = std::chrono;
  // The calendar's types end at the year 32767.
  constexpr int64_t kMostDays = 10'000'000;
  const TimeRules& times = rules_->times;
  const int64_t clock = time.seconds + times.offsetAt(time);
  int64_t days = (clock - floorModulo(clock, Instant::kSecondsPerDay)) / Instant::kSecondsPerDay;
  // The first day of 1970 was a Thursday.
  if (period_ == Period::Week) days -= floorModulo(days + 3, 7);
  if (period_ == Period::Month && std::abs(days) < kMostDays)
    days -= unsigned{chrono::year_month_day(chrono::sys_days(chrono::days(days))).day()} - 1;
  const Instant midnight{days * Instant::kSecondsPerDay, 0};
  return times.inZone(midnight).value_or(midnight);
}

Instant Bucket::next(Instant start) const {
  // Adding this many days always lands inside the next period, whatever this period's length.
  constexpr std::array<double, 3> kDaysOn{1.5, 10, 45};
  const double step = period_ ? kDaysOn.at(static_cast<size_t>(*period_)) * Instant::kSecondsPerDay
                              : 1.5 * seconds_;
  const int64_t nanos = start.nanos + std::llround(std::fmod(step, 1) * 1e9);
  return floor(
      Instant{start.seconds + static_cast<int64_t>(step) + nanos / Instant::kNanosPerSecond,
              static_cast<uint32_t>(nanos % Instant::kNanosPerSecond)});
}

Instant Bucket::floor(Instant time) const {
  if (period_) return floorByCalendar(time);
  // Past this, ten times a width in nanoseconds would overflow.
  constexpr double kWidestWithFraction = 9e8;
  if (seconds_ == std::floor(seconds_) || seconds_ > kWidestWithFraction)
    return {time.seconds - floorModulo(time.seconds, static_cast<int64_t>(seconds_)), 0};

  // The nanoseconds since 1970 may not fit in 64 bits, so their remainder is built digit by digit.
  const int64_t width = std::max<int64_t>(std::llround(seconds_ * 1e9), 1);
  int64_t excess = floorModulo(time.seconds, width);
  for (int64_t scale = 1; scale < Instant::kNanosPerSecond; scale *= 10)
    excess = excess * 10 % width;
  const int64_t nanos = time.nanos - (excess + time.nanos) % width;
  const int64_t fraction = floorModulo(nanos, Instant::kNanosPerSecond);
  return {time.seconds + (nanos - fraction) / Instant::kNanosPerSecond,
          static_cast<uint32_t>(fraction)};
}

std::optional<Scalar> Bucket::floor(const Scalar& value) const {
  if (const Scalar number = rules_->numeric(value);
      number.type == Scalar::Type::Number && width_ != 0)
    return floorNumber(number);
  const std::optional<Instant> time = rules_->times.instantOf(value);
  return time ? std::optional(Scalar::time(floor(*time))) : std::nullopt;
}

int64_t Bucket::wholeWidth(bool ofTimes) const {
  const double width = ofTimes ? seconds_ : width_;
  return width == std::floor(width) && width < 0x1p53 ? static_cast<int64_t>(width) : 0;
}

bool Bucket::spans(const Scalar& least, const Scalar& most) const {
  const bool counts = width_ == 0 && least.type == Scalar::Type::Number && most.type == least.type;
  if (counts && !rules_->times.shareUnit(least.toDouble(), most.toDouble())) return false;
  const std::optional<Scalar> first = floor(least);
  const std::optional<Scalar> last = first ? floor(most) : std::nullopt;
  return first && last && std::is_eq(order(*first, *last));
}

}  // namespace cborseek
