#include "formats/lines/calendar.hpp"

#include <chrono>

namespace cborseek::lines {

std::optional<Instant> Calendar::completed(std::string_view text) const {
  namespace chrono = std::chrono;
  constexpr size_t kLongestTime = 64;
  // The writer's clock or zone may be ahead of the file system's.
  constexpr int64_t kSlack = 2 * Instant::kSecondsPerDay;
  // As far apart as two leap days can be.
  constexpr int kYears = 8;
  if (text.empty() || text.size() > kLongestTime || text[0] < 'A') return {};

  const auto now = [] { return chrono::system_clock::to_time_t(chrono::system_clock::now()); };
  const int64_t latest = (date_ ? *date_ : now()) + kSlack;
  const chrono::sys_days day(chrono::days(latest / Instant::kSecondsPerDay));
  const int lastYear{chrono::year_month_day(day).year()};
  std::string dated;
  for (int year = lastYear; year >= lastYear - kYears; --year) {
    dated.assign(text).append(" ").append(std::to_string(year));
    const std::optional<Instant> time = rules_.spelledInstantOf(Scalar::text(asBytes(dated)));
    if (time && time->seconds <= latest) return time;
  }
  return {};
}

}  // namespace cborseek::lines
