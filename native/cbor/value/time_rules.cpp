#include "cbor/value/time_rules.hpp"

#include <cmath>

namespace cborseek {
namespace {

std::optional<Instant> instantOfCount(const Decimal& count, TimeUnit unit) {
  return Instant::fromSeconds(count.timesTenTo(-3 * static_cast<int64_t>(unit)));
}

}  // namespace

std::optional<Instant> TimeRules::inZone(Instant clock) const {
  const auto after = std::ranges::upper_bound(zone_, clock.seconds, {}, &Shift::from);
  if (after == zone_.begin() || after == zone_.end()) return {};
  return Instant{clock.seconds - after[-1].offset, clock.nanos};
}

std::optional<Instant> TimeRules::instantOf(const Scalar& value) const {
  constexpr size_t kLongestCount = 40;
  if (value.type == Scalar::Type::Number) {
    const double number = value.toDouble();
    if (!(std::abs(number) < 1e30)) return {};
    const TimeUnit unit = unitOf(number);
    if (value.form == Scalar::Form::Float && unit == TimeUnit::Seconds)
      return Instant::fromSeconds(number);
    constexpr std::array<uint64_t, kTimeUnits> kPerSecond{1, 1'000, 1'000'000, 1'000'000'000};
    const uint64_t perSecond = kPerSecond[static_cast<size_t>(unit)];
    const bool isOrdinary = value.form == Scalar::Form::Integer && !value.negative &&
                            value.magnitude / perSecond <= UINT32_MAX;
    if (!isOrdinary) return instantOfCount(value.toDecimal(), unit);
    return Instant{
        static_cast<int64_t>(value.magnitude / perSecond),
        static_cast<uint32_t>(value.magnitude % perSecond * (kPerSecond.back() / perSecond))};
  }
  if (const std::optional<Instant> instant = spelledInstantOf(value)) return instant;
  if (value.type != Scalar::Type::Text || value.bytes.size() > kLongestCount) return {};

  // Quoted digits could be anything, so with no unit given they must look like a time.
  const std::optional<Decimal> count = Decimal::parse(asText(value.bytes));
  const std::optional<TimeUnit> unit = unit_ || !count ? unit_ : likelyUnitOf(count->toDouble());
  return count && unit ? instantOfCount(*count, *unit) : std::nullopt;
}

}  // namespace cborseek
