#include "cbor/value/time_rules.hpp"

#include <cmath>

namespace cborseek {
namespace {

std::optional<Instant> instantOfDecimal(const Decimal& count, TimeUnit unit) {
  return Instant::fromSeconds(count.timesTenTo(-3 * static_cast<int64_t>(unit)));
}

}  // namespace

std::optional<Instant> TimeRules::inZone(Instant clock) const {
  const auto after = std::ranges::upper_bound(zone_, clock.seconds, {}, &Shift::from);
  if (after == zone_.begin() || after == zone_.end()) return {};
  return Instant{clock.seconds - after[-1].offset, clock.nanos};
}

int64_t TimeRules::offsetAt(Instant time) const {
  // A shift is listed by the later of the two times that the clocks show at it.
  const auto after = std::ranges::partition_point(zone_, [&](const Shift& shift) {
    const int64_t before = &shift == zone_.data() ? shift.offset : (&shift - 1)->offset;
    return shift.from - std::max(before, shift.offset) <= time.seconds;
  });
  return after == zone_.begin() || after == zone_.end() ? 0 : after[-1].offset;
}

std::optional<Instant> TimeRules::instantOf(const Scalar& value) const {
  constexpr size_t kLongestCount = 40;
  if (value.type == Scalar::Type::Number) {
    const double number = value.toDouble();
    if (!(std::abs(number) < 1e30)) return {};
    const TimeUnit unit = unitOf(number);
    if (value.form == Scalar::Form::Float && unit == TimeUnit::Seconds)
      return Instant::fromSeconds(number);
    constexpr std::array<double, kTimeUnits> kPerSecond{1, 1e3, 1e6, 1e9};
    const bool isOrdinary = value.form == Scalar::Form::Integer && !value.negative &&
                            number < kYear2200 * kPerSecond.at(static_cast<size_t>(unit));
    return isOrdinary ? instantOfCount(value.magnitude, unit)
                      : instantOfDecimal(value.toDecimal(), unit);
  }
  if (const std::optional<Instant> instant = spelledInstantOf(value)) return instant;
  if (value.type != Scalar::Type::Text || value.bytes.size() > kLongestCount) return {};

  // Quoted digits could be anything, so with no unit given they must look like a time.
  const std::optional<Decimal> count = Decimal::parse(asText(value.bytes));
  const std::optional<TimeUnit> unit = unit_ || !count ? unit_ : likelyUnitOf(count->toDouble());
  return count && unit ? instantOfDecimal(*count, *unit) : std::nullopt;
}

}  // namespace cborseek
