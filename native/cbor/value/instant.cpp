#include "cbor/value/instant.hpp"

#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>

#include "cbor/wire/head.hpp"
#include "cbor/wire/tags.hpp"

namespace cborseek {
namespace {

namespace chrono = std::chrono;

constexpr int64_t kSecondsPerDay = 86'400;

bool isDigit(char character) { return character >= '0' && character <= '9'; }

// The number at `at`, or -1 unless it is `width` digits and at most `most`.
int digits(std::string_view text, size_t at, size_t width, int most) {
  int value = 0;
  for (const char character : text.substr(at, width)) {
    if (!isDigit(character)) return -1;
    value = 10 * value + (character - '0');
  }
  return value <= most ? value : -1;
}

// Seconds east of UTC.
std::optional<int> zoneOffset(std::string_view zone) {
  if (zone == "Z" || zone == "z") return 0;
  if (zone.size() != 6 || (zone[0] != '+' && zone[0] != '-') || zone[3] != ':') return {};
  const int hours = digits(zone, 1, 2, 23);
  const int minutes = digits(zone, 4, 2, 59);
  if (hours < 0 || minutes < 0) return {};
  return (zone[0] == '-' ? -60 : 60) * (60 * hours + minutes);
}

void appendAsText(Buffer& out, Instant instant) {
  const chrono::sys_seconds time{chrono::seconds(instant.seconds)};
  const auto midnight = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(midnight);
  const auto second = static_cast<int>((time - midnight).count());
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), "%04d-%02u-%02uT%02d:%02d:%02d.%09uZ", int{date.year()},
                unsigned{date.month()}, unsigned{date.day()}, second / 3600, second / 60 % 60,
                second % 60, instant.nanos);
  appendHead(out, Kind::Tag, tag::kDateText);
  appendText(out, text.data());
}

}  // namespace

std::optional<Instant> Instant::fromText(std::string_view text) {
  constexpr size_t kFractionAt = std::string_view("2025-01-01T00:00:00").size();
  if (text.size() <= kFractionAt || text[4] != '-' || text[7] != '-' || text[13] != ':' ||
      text[16] != ':' || (text[10] != 'T' && text[10] != 't' && text[10] != ' ')) {
    return {};
  }
  const int year = digits(text, 0, 4, 9999);
  const int month = digits(text, 5, 2, 12);
  const int day = digits(text, 8, 2, 31);
  const int hour = digits(text, 11, 2, 23);
  const int minute = digits(text, 14, 2, 59);
  const int second = digits(text, 17, 2, 60);
  if ((year | month | day | hour | minute | second) < 0) return {};
  const chrono::year_month_day date = chrono::year(year) / month / day;
  if (!date.ok()) return {};

  size_t at = kFractionAt;
  uint32_t nanos = 0;
  if (text[at] == '.') {
    for (uint32_t scale = kNanosPerSecond / 10; ++at < text.size() && isDigit(text[at]);
         scale /= 10) {
      nanos += scale * static_cast<uint32_t>(text[at] - '0');
    }
    if (at == kFractionAt + 1) return {};
  }
  const std::optional<int> zone = zoneOffset(text.substr(at));
  if (!zone) return {};
  const int64_t days = chrono::sys_days(date).time_since_epoch().count();
  return Instant{days * kSecondsPerDay + 3600 * hour + 60 * minute + second - *zone, nanos};
}

std::optional<Instant> Instant::fromSeconds(double seconds) {
  constexpr double kLatestDate = 8.64e12;
  if (!(std::abs(seconds) <= kLatestDate)) return {};
  const double whole = std::floor(seconds);
  const int64_t steps = std::abs(seconds) < 0x1p32 ? 1'000'000 : 1'000;
  const int64_t fraction = std::llround((seconds - whole) * static_cast<double>(steps));
  return Instant{static_cast<int64_t>(whole) + fraction / steps,
                 static_cast<uint32_t>(fraction % steps * (kNanosPerSecond / steps))};
}

void appendInstant(Buffer& out, Instant instant) {
  const double seconds = static_cast<double>(instant.seconds) + instant.nanos / 1e9;
  if (Instant::fromSeconds(seconds) != instant) return appendAsText(out, instant);
  appendHead(out, Kind::Tag, tag::kDateEpoch);
  const auto whole = static_cast<uint64_t>(instant.seconds);
  if (instant.nanos != 0) appendDouble(out, seconds);
  else if (instant.seconds >= 0) appendHead(out, Kind::Unsigned, whole);
  else appendHead(out, Kind::Negative, ~whole);
}

}  // namespace cborseek
