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

constexpr double kLatestDate = 8.64e12;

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

std::optional<Instant> Instant::fromSeconds(const Decimal& seconds) {
  const Decimal whole = seconds.floor();
  const double count = whole.toDouble();
  if (!(std::abs(count) <= kLatestDate)) return {};
  const Decimal fraction = seconds + Decimal(!whole.negative(), whole.digits(), whole.exponent());
  return Instant{static_cast<int64_t>(count),
                 static_cast<uint32_t>(fraction.timesTenTo(9).floor().toDouble())};
}

Decimal Instant::toSeconds() const {
  return Decimal(seconds < 0, std::to_string(std::abs(seconds)), 0) +
         Decimal(false, std::to_string(nanos), -9);
}

std::optional<Instant> Instant::fromSeconds(double seconds) {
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
