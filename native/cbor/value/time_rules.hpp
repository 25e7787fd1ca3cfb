#pragma once

#include <vector>

#include "cbor/value/scalar.hpp"
#include "cbor/value/time_text.hpp"

namespace cborseek {

// Unit `k` is 1000^-k seconds.
enum class TimeUnit : uint8_t { Seconds, Millis, Micros, Nanos };
inline constexpr size_t kTimeUnits = 4;

// Says which instant a value names, where that takes more than the value: a unit or a zone.
class TimeRules {
 public:
  // A zone's offset from the time that its clocks show `from`, up to the next shift.
  struct Shift {
    int64_t from;
    int64_t offset;
  };

  TimeRules() = default;
  // `zone` ascends. Its last shift only ends the one before.
  TimeRules(std::optional<TimeUnit> unit, std::vector<Shift> zone)
      : unit_(unit), zone_(std::move(zone)) {}

  // The one unit that puts a number between 1990 and 2200, which makes it look like a time.
  CBORSEEK_INLINE static std::optional<TimeUnit> likelyUnitOf(double number) {
    return unitOfBand(bandOf(number, kYear1990));
  }
  // Like `likelyUnitOf`, but from 1973 on, for a number that is known to be a time.
  CBORSEEK_INLINE static std::optional<TimeUnit> unitBySize(double number) {
    return unitOfBand(bandOf(number, kYear1973));
  }
  CBORSEEK_INLINE TimeUnit unitOf(double number) const {
    return unit_ ? *unit_ : unitBySize(number).value_or(TimeUnit::Millis);
  }
  // Whether all numbers between these two count the same unit.
  bool shareUnit(double least, double most) const {
    return unit_ || bandOf(least, kYear1973) == bandOf(most, kYear1973);
  }
  std::optional<TimeUnit> unit() const { return unit_; }
  bool hasZone() const { return !zone_.empty(); }
  static bool isEarly(Instant time) { return static_cast<double>(time.seconds) < kYear1973; }

  // The count must be of a time before the year 2200.
  CBORSEEK_INLINE static Instant instantOfCount(uint64_t count, TimeUnit unit) {
    const auto split = [&](uint64_t perSecond) {
      return Instant{
          static_cast<int64_t>(count / perSecond),
          static_cast<uint32_t>(count % perSecond * (Instant::kNanosPerSecond / perSecond))};
    };
    // Each division is by a constant, and so becomes a multiplication.
    if (unit == TimeUnit::Millis) return split(1'000);
    if (unit == TimeUnit::Micros) return split(1'000'000);
    return unit == TimeUnit::Nanos ? split(1'000'000'000) : split(1);
  }

  // Returns the instant of a date, a time in text, or a count since 1970, which may be quoted.
  std::optional<Instant> instantOf(const Scalar& value) const;
  // Like `instantOf`, but accepts only a date or a time in text.
  CBORSEEK_INLINE std::optional<Instant> spelledInstantOf(const Scalar& value) const {
    if (value.type == Scalar::Type::Instant) return value.instant;
    if (value.type != Scalar::Type::Text) return {};
    const std::optional<TimeText> time = TimeText::read(asText(value.bytes));
    if (!time) return {};
    return time->anchor == TimeText::Anchor::Zoneless ? inZone(time->instant) : time->instant;
  }
  // Converts a wall-clock time in the zone to an instant. Returns nothing if there is no zone, or
  // outside the years for which the zone is known.
  std::optional<Instant> inZone(Instant clock) const;
  // How many seconds the zone's clocks are ahead of UTC. It is 0 where `inZone` gives nothing.
  int64_t offsetAt(Instant time) const;

 private:
  static constexpr double kYear1973 = 100'000'000;
  static constexpr double kYear1990 = 631'152'000;
  static constexpr double kYear2200 = 7'258'118'400;

  // Odd within a unit's range, and even between two.
  CBORSEEK_INLINE static unsigned bandOf(double number, double earliest) {
    unsigned band = 0;
    for (const double perSecond : {1.0, 1e3, 1e6, 1e9}) {
      if (!(number >= earliest * perSecond)) break;
      band += number >= kYear2200 * perSecond ? 2 : 1;
    }
    return band;
  }
  CBORSEEK_INLINE static std::optional<TimeUnit> unitOfBand(unsigned band) {
    return band % 2 == 1 ? std::optional(static_cast<TimeUnit>(band / 2)) : std::nullopt;
  }

  std::optional<TimeUnit> unit_;
  std::vector<Shift> zone_;
};

}  // namespace cborseek
