#include "query/profile/sort.hpp"

#include <cmath>

#include "query/report.hpp"

namespace cborseek {
namespace {

using Type = Scalar::Type;

constexpr std::array<std::pair<std::string_view, bool Traits::*>, 8> kFlags{{
    {"hasInteger", &Traits::hasInteger},
    {"hasNegative", &Traits::hasNegative},
    {"isPastSigned", &Traits::isPastSigned},
    {"isPastFloat", &Traits::isPastFloat},
    {"hasFloat", &Traits::hasFloat},
    {"hasDecimal", &Traits::hasDecimal},
    {"hasNanos", &Traits::hasNanos},
    {"hasFarTime", &Traits::hasFarTime},
}};

Sort sortByType(const Scalar& value) {
  switch (value.type) {
    case Type::Null: return Sort::Null;
    case Type::Number: return Sort::Number;
    case Type::Text: return Sort::Text;
    case Type::Bytes: return value.derived ? Sort::Uuid : Sort::Bytes;
    case Type::Boolean: return Sort::Boolean;
    case Type::Instant: return Sort::Time;
    case Type::Other: break;
  }
  return Sort::Tag;
}

Sort sortOfText(const Scalar& text, const TimeRules& times) {
  const std::optional<Scalar> number = numberSpelledBy(asText(text.bytes));
  if (number && !times.unit() && !TimeRules::likelyUnitOf(number->toDouble()))
    return Sort::QuotedNumber;
  if (times.spelledInstantOf(text)) return Sort::TimeText;
  if (TimeText::read(asText(text.bytes))) return Sort::Zoneless;
  if (times.instantOf(text)) return Sort::QuotedTime;
  return number ? Sort::QuotedNumber : Sort::Text;
}

Sort sortOfNumber(double number, unsigned floatSize, const TimeRules& times) {
  if (const std::optional<TimeUnit> unit = TimeRules::likelyUnitOf(number);
      unit && unit != times.unitOf(number))
    return Sort::OtherUnit;
  // A float that is no multiple of a small power of two was rounded to fit.
  constexpr double kFinestStep = 1024;
  const bool isRounded = floatSize != 0 && floatSize < kMaxHeadSize && std::isfinite(number) &&
                         number * kFinestStep != std::floor(number * kFinestStep);
  return isRounded ? Sort::NarrowFloat : Sort::Number;
}

}  // namespace

std::string_view nameOf(Sort sort) {
  constexpr std::array<std::string_view, kSorts> kNames{
      "missing",     "repeated",   "null",  "number",       "narrowFloat", "otherUnit",
      "earlyNumber", "unreadable", "text",  "quotedNumber", "quotedTime",  "timeText",
      "zoneless",    "bytes",      "uuid",  "boolean",      "time",        "timeMap",
      "map",         "emptyMap",   "array", "tag"};
  return kNames.at(static_cast<size_t>(sort));
}

void Traits::add(const Scalar& value) {
  constexpr int64_t kIntegerDigits = 20;
  if (value.type == Type::Instant) {
    hasNanos |= value.instant.nanos % 1000 != 0;
    hasFarTime |= std::abs(value.instant.seconds) >= INT64_MAX / Instant::kNanosPerSecond;
  }
  if (value.type != Type::Number) return;
  if (value.form == Scalar::Form::Float) {
    hasFloat = true;
  } else if (value.form == Scalar::Form::Integer && !value.derived &&
             !(value.negative && value.magnitude > INT64_MAX)) {
    hasInteger = true;
    hasNegative |= value.negative;
    isPastSigned |= value.magnitude > INT64_MAX;
    isPastFloat |=
        !value.plainNumber() && std::is_neq(order(value, Scalar::floating(value.toDouble())));
    digits = std::max(digits, kIntegerDigits);
  } else {
    const Decimal exact = value.toDecimal();
    hasDecimal = true;
    digits = std::max(digits, exact.exponent() + std::ssize(exact.digits()));
    places = std::max(places, -exact.exponent());
  }
}

void Traits::merge(const Traits& other) {
  for (const auto& [name, flag] : kFlags) this->*flag |= other.*flag;
  digits = std::max(digits, other.digits);
  places = std::max(places, other.places);
}

uint64_t Traits::flags() const {
  uint64_t bits = 0;
  for (size_t bit = 0; bit < kFlags.size(); ++bit)
    bits |= uint64_t{this->*kFlags.at(bit).second} << bit;
  return bits;
}

void Traits::setFlags(uint64_t bits) {
  for (size_t bit = 0; bit < kFlags.size(); ++bit)
    this->*kFlags.at(bit).second = (bits >> bit & 1) != 0;
}

void Traits::append(Buffer& out) const {
  Report report(out);
  for (const auto& [name, flag] : kFlags) report.addFlag(name, this->*flag);
  report.add("digits", static_cast<uint64_t>(digits));
  report.add("places", static_cast<uint64_t>(places));
}

Sort sortOf(Resolver& resolver, const Value& value, Traits& traits) {
  if (value.isContainer()) return value.kind == Kind::Map ? Sort::Map : Sort::Array;
  if (value.isString()) return value.kind == Kind::Text ? Sort::Text : Sort::Bytes;
  const Scalar scalar = readScalar(resolver, value);
  traits.add(scalar);
  return sortByType(scalar);
}

Sort sortInQuery(const Scalar& value, unsigned floatSize, const TimeRules& times, bool readsText) {
  if (value.type == Type::Number) return sortOfNumber(value.toDouble(), floatSize, times);
  return value.type == Type::Text && readsText ? sortOfText(value, times) : sortByType(value);
}

Sort sortInQuery(Resolver& resolver, const Value& value, const TimeRules& times, bool readsText) {
  if (value.kind == Kind::Array) return Sort::Array;
  const Scalar scalar = readScalar(resolver, value);
  if (value.kind == Kind::Map) return scalar.type == Type::Instant ? Sort::TimeMap : Sort::Map;
  return sortInQuery(scalar, value.kind == Kind::Float ? value.size : 0, times, readsText);
}

}  // namespace cborseek
