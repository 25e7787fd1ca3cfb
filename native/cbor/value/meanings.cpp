#include "cbor/value/meanings.hpp"

#include <cmath>

#include "cbor/resolve/children.hpp"
#include "cbor/value/time_rules.hpp"
#include "cbor/wire/tags.hpp"

namespace cborseek {
namespace {

using Type = Scalar::Type;

constexpr std::array<std::string_view, 6> kSecondsKeys{
    "seconds", "_seconds", "secs_since_epoch", "epochSecond", "sec", "tv_sec"};
constexpr std::array<std::string_view, 9> kNanosKeys{
    "nanos", "nanoseconds", "_nanoseconds", "nanos_since_epoch", "nanoOfSecond", "nano",
    "nsec",  "nanosec",     "tv_nsec"};

Scalar derived(Scalar scalar) {
  scalar.derived = true;
  return scalar;
}

Scalar timeOrOther(std::optional<Instant> instant) {
  return instant ? derived(Scalar::time(*instant)) : Scalar{.type = Type::Other};
}

Scalar scalarAt(Resolver& resolver, Place place) {
  return readScalar(resolver, resolver.resolve(place));
}

// A finite number, which may be quoted, as 64-bit integers often are in JSON.
std::optional<Decimal> countOf(const Scalar& value) {
  if (value.bytes.size() > kLongestMantissa) return {};
  if (value.type == Type::Text) return Decimal::parse(asText(value.bytes));
  if (value.type != Type::Number || !std::isfinite(value.toDouble())) return {};
  return value.toDecimal();
}

Scalar readDecimal(Resolver& resolver, const Value& pair) {
  const Scalar other{.type = Type::Other};
  if (pair.kind != Kind::Array || countChildren(resolver, pair) != 2) return other;
  Children parts(resolver, pair);
  const Value exponent = resolver.resolve(parts.value());
  parts.skipValue();
  const Scalar mantissa = scalarAt(resolver, parts.value());
  if (exponent.kind > Kind::Negative || exponent.argument > kLargestExponent ||
      mantissa.type != Type::Number || mantissa.form == Scalar::Form::Float || mantissa.derived ||
      mantissa.bytes.size() > kLongestMantissa)
    return other;
  const auto power = static_cast<int64_t>(exponent.kind == Kind::Negative ? ~exponent.argument
                                                                          : exponent.argument);
  return derived(Scalar::decimal(mantissa.toDecimal().timesTenTo(power), resolver.scratch()));
}

// RFC 9581: key 1 or 4 has the seconds, and -3 to -18 a fraction. Other negative keys may be
// ignored, but for a timescale that is not UTC.
std::optional<Instant> readExtendedTime(Resolver& resolver, const Value& map) {
  if (map.kind != Kind::Map) return {};
  Decimal seconds;
  int bases = 0;
  for (Children entries(resolver, map); entries.next(); entries.skipValue()) {
    const Key key = entries.key();
    if (key.isNamed()) continue;
    const uint8_t initial = key.encoded()[0];
    const bool isBase = initial == 1 || initial == 4;
    const int negated = initial - initialByte(Kind::Negative, 0) + 1;
    const bool isFraction = negated >= 3 && negated <= 18 && negated % 3 == 0;
    if (!isBase && negated < 1) return {};
    if (!isBase && !isFraction && negated != 1) continue;

    const Value stored = resolver.resolve(entries.value());
    const Scalar value =
        initial == 4 ? readDecimal(resolver, stored) : readScalar(resolver, stored);
    const std::optional<Decimal> count = value.type == Type::Number ? countOf(value) : std::nullopt;
    if (!count || (negated == 1 && *count != Decimal())) return {};
    seconds = seconds + count->timesTenTo(isFraction ? -negated : 0);
    bases += isBase ? 1 : 0;
  }
  return bases == 1 ? Instant::fromSeconds(seconds) : std::nullopt;
}

// The content of MongoDB's `$date`: a time, milliseconds, or milliseconds in `{ $numberLong }`.
std::optional<Instant> readExtendedJsonDate(Resolver& resolver, Place place) {
  const Value value = resolver.resolve(place);
  if (value.kind == Kind::Map) {
    Children entries(resolver, value);
    if (!entries.next()) return {};
    if (const Key key = entries.key(); !key.isNamed() || key.name() != "$numberLong") return {};
    place = entries.value();
  }
  return TimeRules(TimeUnit::Millis, {}).instantOf(scalarAt(resolver, place));
}

}  // namespace

Scalar readStandardTag(Resolver& resolver, const Value& tag) {
  const auto content = [&] { return resolver.resolve({tag.body}); };
  switch (tag.argument) {
    case tag::kDecimalFraction: return readDecimal(resolver, content());
    case tag::kExtendedTime: return timeOrOther(readExtendedTime(resolver, content()));
    case tag::kUuid: {
      const Scalar bytes = readScalar(resolver, content());
      return bytes.type == Type::Bytes && bytes.bytes.size() == 16 ? derived(bytes)
                                                                   : timeOrOther({});
    }
    case tag::kDaysSinceEpoch: {
      const Scalar days = readScalar(resolver, content());
      if (days.type != Type::Number || days.form != Scalar::Form::Integer) break;
      return timeOrOther(Instant::fromSeconds(days.toDouble() * Instant::kSecondsPerDay));
    }
    case tag::kDayText:
      return timeOrOther(TimeRules().spelledInstantOf(readScalar(resolver, content())));
    default: break;
  }
  return timeOrOther({});
}

Scalar readTimeMap(Resolver& resolver, const Value& map) {
  if (!map.indefinite && map.argument > 2) return timeOrOther({});
  std::optional<Decimal> seconds;
  std::optional<Decimal> nanos;
  for (Children entries(resolver, map); entries.next(); entries.skipValue()) {
    const Key key = entries.key();
    const std::string_view name = key.isNamed() ? key.name() : "";
    if (name == "$date" && entries.position() == 0) {
      const Place place = entries.value();
      entries.skipValue();
      return timeOrOther(entries.next() ? std::nullopt : readExtendedJsonDate(resolver, place));
    }
    const bool isSeconds = std::ranges::count(kSecondsKeys, name) != 0;
    std::optional<Decimal>& part = isSeconds ? seconds : nanos;
    if (part || (!isSeconds && std::ranges::count(kNanosKeys, name) == 0)) return timeOrOther({});
    part = countOf(scalarAt(resolver, entries.value()));
    if (!part) return timeOrOther({});
  }
  // A duration has the same keys.
  if (!seconds || TimeRules::likelyUnitOf(seconds->toDouble()) != TimeUnit::Seconds)
    return timeOrOther({});
  return timeOrOther(Instant::fromSeconds(*seconds + nanos.value_or(Decimal()).timesTenTo(-9)));
}

}  // namespace cborseek
