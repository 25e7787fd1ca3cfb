#include "cbor/value/printed.hpp"

#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <vector>

namespace cborseek::print {
namespace {

// Appends what `std::to_chars` makes of the arguments, which must fit in `room` bytes.
template <class... Arguments>
void appendChars(Buffer& out, size_t room, Arguments... arguments) {
  char* start = reinterpret_cast<char*>(out.room(room));
  out.extend(static_cast<size_t>(std::to_chars(start, start + room, arguments...).ptr - start));
}

void appendPadded(Buffer& out, uint64_t number, size_t width) {
  uint8_t* digits = out.extend(width);
  for (; width-- > 0; number /= 10) digits[width] = static_cast<uint8_t>('0' + number % 10);
}

// The decimals of a time, counted forwards from the whole second at or before it.
void appendDecimals(Buffer& out, double seconds) {
  // The smallest double has 324 decimals.
  std::array<char, 352> text{};
  char* end =
      std::to_chars(text.data(), text.data() + text.size(), seconds, std::chars_format::fixed).ptr;
  char* point = std::find(text.data(), end, '.');
  const std::span<char> decimals(point == end ? end : point + 1, end);
  if (seconds < 0 && !decimals.empty()) {
    // One minus the fraction. Its last digit is not zero, so nothing carries.
    for (char& digit : decimals) digit = static_cast<char>('0' + '9' - digit);
    ++decimals.back();
  }
  out.append(std::string_view(decimals.data(), decimals.size()));
  appendPadded(out, 0, decimals.empty() ? 3 : (3 - decimals.size() % 3) % 3);
}

// Up to the decimal point. Returns false, with nothing appended, outside the years 0 to 9999.
bool appendClock(Buffer& out, double seconds) {
  constexpr double kYear0 = -62'167'219'200;
  constexpr double kYear10000 = 253'402'300'800;
  if (std::isnan(seconds) || seconds < kYear0 || seconds >= kYear10000) return false;

  namespace chrono = std::chrono;
  const chrono::sys_seconds whole{chrono::seconds(static_cast<int64_t>(std::floor(seconds)))};
  const chrono::sys_days day = chrono::floor<chrono::days>(whole);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(whole - day);
  const auto field = [&](int64_t number, size_t width, char after) {
    appendPadded(out, static_cast<uint64_t>(number), width);
    out.push(after);
  };
  field(static_cast<int>(date.year()), 4, '-');
  field(static_cast<unsigned>(date.month()), 2, '-');
  field(static_cast<unsigned>(date.day()), 2, 'T');
  field(clock.hours().count(), 2, ':');
  field(clock.minutes().count(), 2, ':');
  field(clock.seconds().count(), 2, '.');
  return true;
}

void appendFraction(Buffer& out, const Scalar& fraction) {
  const std::string_view digits = asText(fraction.bytes);
  const size_t places = fraction.magnitude;
  const size_t whole = digits.size() - std::min(places, digits.size());
  if (fraction.negative) out.push('-');
  out.append(whole == 0 ? "0" : digits.substr(0, whole));
  out.push('.');
  appendPadded(out, 0, places - (digits.size() - whole));
  out.append(digits.substr(whole));
}

}  // namespace

void appendInteger(Buffer& out, uint64_t argument, bool negative) {
  constexpr size_t kMostDigits = 20;
  if (negative) {
    if (argument == UINT64_MAX) return out.append("-18446744073709551616");
    out.push('-');
    ++argument;
  }
  appendChars(out, kMostDigits, argument);
}

void appendBignum(Buffer& out, ByteView argument, bool negative) {
  constexpr uint64_t kBase = 1'000'000'000;
  constexpr size_t kBaseDigits = 9;
  std::vector<uint64_t> groups{0};
  const auto multiplyAdd = [&](uint64_t factor, uint64_t carry) {
    for (uint64_t& group : groups) {
      carry += group * factor;
      group = carry % kBase;
      carry /= kBase;
    }
    if (carry != 0) groups.push_back(carry);
  };

  for (const uint8_t byte : argument) multiplyAdd(256, byte);
  if (negative) {
    multiplyAdd(1, 1);
    out.push('-');
  }
  appendInteger(out, groups.back());
  for (size_t i = groups.size() - 1; i-- > 0;) appendPadded(out, groups[i], kBaseDigits);
}

void appendFloat(Buffer& out, double number) {
  constexpr size_t kRoom = 32;
  if (std::isnan(number)) return out.append("NaN");
  if (std::isinf(number)) return out.append(number < 0 ? "-Infinity" : "Infinity");

  // The bounds within which JavaScript writes no exponent.
  const double magnitude = std::abs(number);
  const bool fixed = magnitude == 0 || (magnitude >= 1e-6 && magnitude < 1e21);
  appendChars(out, kRoom, number, fixed ? std::chars_format::fixed : std::chars_format::scientific);
  if (fixed && number == std::trunc(number)) out.append(".0");
}

bool appendTime(Buffer& out, const Value& seconds) {
  if (seconds.kind > Kind::Negative && seconds.kind != Kind::Float) return false;
  const auto argument = static_cast<double>(seconds.argument);
  const double time = seconds.kind == Kind::Float      ? seconds.number()
                      : seconds.kind == Kind::Negative ? -1 - argument
                                                       : argument;
  if (!appendClock(out, time)) return false;
  appendDecimals(out, time);
  out.push('Z');
  return true;
}

bool appendInstantText(Buffer& out, Instant time, int64_t offset) {
  // RFC 3339 has no seconds in an offset.
  const int64_t minutes = offset / 60;
  if (!appendClock(out, static_cast<double>(time.seconds + 60 * minutes))) return false;
  size_t digits = 9;
  for (; digits > 3 && time.nanos % 1000 == 0; digits -= 3) time.nanos /= 1000;
  appendPadded(out, time.nanos, digits);
  out.push(minutes == 0 ? 'Z' : minutes < 0 ? '-' : '+');
  if (minutes == 0) return true;
  appendPadded(out, static_cast<uint64_t>(std::abs(minutes) / 60), 2);
  out.push(':');
  appendPadded(out, static_cast<uint64_t>(std::abs(minutes) % 60), 2);
  return true;
}

void appendPrinted(Buffer& out, const Scalar& value) {
  using enum Scalar::Type;
  if (value.type == Null) out.append("null");
  else if (value.type == Boolean) out.append(value.magnitude != 0 ? "true" : "false");
  else if (value.type == Instant) appendInstantText(out, value.instant);
  else if (value.type != Number) return;
  else if (value.form == Scalar::Form::Integer) appendInteger(out, value.magnitude, value.negative);
  else if (value.form == Scalar::Form::Fraction) appendFraction(out, value);
  else if (value.form == Scalar::Form::Float) appendFloat(out, value.real);
  else if (value.bytes.size() <= kLongestBignum) appendBignum(out, value.bytes, value.negative);
}

}  // namespace cborseek::print
