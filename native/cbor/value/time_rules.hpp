#pragma once

#include <vector>

#include "cbor/value/scalar.hpp"
#include "cbor/value/time_text.hpp"

namespace cborseek {

// Mirrors `UNITS` in lib/query/times.ts. Unit `k` is 1000^-k seconds.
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

  // The one unit that puts a number between 1990 and 2200.
  CBORSEEK_INLINE static std::optional<TimeUnit> likelyUnitOf(double number) {
    const unsigned band = bandOf(number);
    return band % 2 == 1 ? std::optional(static_cast<TimeUnit>(band / 2)) : std::nullopt;
  }
  CBORSEEK_INLINE TimeUnit unitOf(double number) const {
    return unit_ ? *unit_ : likelyUnitOf(number).value_or(TimeUnit::Millis);
  }
  // Whether all numbers between these two count the same unit.
  bool shareUnit(double least, double most) const { return unit_ || bandOf(least) == bandOf(most); }

  // Of a date, a time that is spelled out, or a count since 1970, which may be quoted.
  std::optional<Instant> instantOf(const Scalar& value) const;
  // Only of a date, or of a time that is spelled out.
  CBORSEEK_INLINE std::optional<Instant> spelledInstantOf(const Scalar& value) const {
    if (value.type == Scalar::Type::Instant) return value.instant;
    if (value.type != Scalar::Type::Text) return {};
    const std::optional<TimeText> time = TimeText::read(asText(value.bytes));
    if (!time) return {};
    return time->anchor == TimeText::Anchor::Zoneless ? inZone(time->instant) : time->instant;
  }
  // Nothing with no zone, or outside the years for which it is known.
  std::optional<Instant> inZone(Instant clock) const;

  // A value as it sorts: text that spells a time, as that time.
  Scalar sortable(const Scalar& value) const {
    const std::optional<Instant> instant = spelledInstantOf(value);
    return instant ? Scalar::time(*instant) : value;
  }

 private:
  // Odd within a unit's likely range, and even between two.
  CBORSEEK_INLINE static unsigned bandOf(double number) {
    constexpr double kYear1990 = 631'152'000;
    constexpr double kYear2200 = 7'258'118'400;
    unsigned band = 0;
    for (const double perSecond : {1.0, 1e3, 1e6, 1e9}) {
      if (!(number >= kYear1990 * perSecond)) break;
      band += number >= kYear2200 * perSecond ? 2 : 1;
    }
    return band;
  }

  std::optional<TimeUnit> unit_;
  std::vector<Shift> zone_;
};

}  // namespace cborseek
