#include "cbor/value/scalar.hpp"

#include <cmath>
#include <limits>

#include "cbor/value/meanings.hpp"
#include "cbor/value/time_rules.hpp"
#include "cbor/wire/tags.hpp"

namespace cborseek {
namespace {

using Type = Scalar::Type;
using Form = Scalar::Form;

constexpr Scalar kOther{.type = Type::Other};

// The greatest integer that is not above a finite float. `storage` holds the bytes of a `Big`.
Scalar floorOf(double real, std::string& storage) {
  const double whole = std::floor(real);
  const bool negative = whole < 0;
  const double size = std::abs(whole);
  if (size < 0x1p64) return Scalar::integer(static_cast<uint64_t>(size) - negative, negative);

  for (int shift = std::ilogb(size) / 8 * 8; shift >= 0; shift -= 8)
    storage += static_cast<char>(static_cast<uint8_t>(std::fmod(std::ldexp(size, -shift), 256)));
  for (size_t at = storage.size(); negative && at-- > 0;) {
    const auto byte = static_cast<uint8_t>(storage[at]);
    storage[at] = static_cast<char>(byte - 1);
    if (byte != 0) break;
  }
  return Scalar::bignum(asBytes(storage), negative);
}

std::weak_ordering orderBytes(ByteView left, ByteView right) {
  return asText(left).compare(asText(right)) <=> 0;
}

std::weak_ordering orderIntegers(const Scalar& left, const Scalar& right) {
  if (left.negative != right.negative) return right.negative <=> left.negative;
  std::weak_ordering bySize = left.bytes.size() <=> right.bytes.size();
  if (std::is_eq(bySize)) {
    bySize = left.form == Form::Big ? orderBytes(left.bytes, right.bytes)
                                    : left.magnitude <=> right.magnitude;
  }
  return left.negative ? 0 <=> bySize : bySize;
}

std::weak_ordering orderFloats(double left, double right) {
  if (std::isnan(left) || std::isnan(right)) return std::isnan(right) <=> std::isnan(left);
  return (left > right) <=> (left < right);
}

std::weak_ordering orderMixed(double real, const Scalar& integer) {
  constexpr uint64_t kExactInFloat = uint64_t{1} << 53;
  if (!std::isfinite(real)) return orderFloats(real, 0);
  if (integer.form == Form::Integer && integer.magnitude < kExactInFloat)
    return orderFloats(real, integer.toDouble());
  // A float with a fraction is smaller in size than this integer, so its floor orders as it does.
  std::string storage;
  return orderIntegers(floorOf(real, storage), integer);
}

// One of them is a `Fraction`, which is far smaller than any bignum that is slow to convert.
std::weak_ordering orderDecimals(const Scalar& left, const Scalar& right) {
  constexpr size_t kPastAnyDecimal = 256;
  const auto isBeyond = [](const Scalar& number) {
    return number.form == Form::Float ? !std::isfinite(number.real)
                                      : number.bytes.size() > kPastAnyDecimal;
  };
  const bool anyBig = left.form == Form::Big || right.form == Form::Big;
  const std::weak_ordering roughly = orderFloats(left.toDouble(), right.toDouble());
  const auto isExact = [](const Scalar& number) {
    return number.form != Form::Integer || number.plainNumber();
  };
  if (isBeyond(left) || isBeyond(right) ||
      (std::is_neq(roughly) && !anyBig && isExact(left) && isExact(right)))
    return roughly;
  return left.toDecimal() <=> right.toDecimal();
}

std::weak_ordering orderNumbers(const Scalar& left, const Scalar& right) {
  if (left.form == Form::Fraction || right.form == Form::Fraction) [[unlikely]]
    return orderDecimals(left, right);
  if (left.form == Form::Float)
    return right.form == Form::Float ? orderFloats(left.real, right.real)
                                     : orderMixed(left.real, right);
  return right.form == Form::Float ? 0 <=> orderMixed(right.real, left)
                                   : orderIntegers(left, right);
}

void appendInteger(Buffer& out, const Scalar& integer) {
  if (integer.form == Form::Integer)
    return appendHead(out, integer.negative ? Kind::Negative : Kind::Unsigned, integer.magnitude);
  appendHead(out, Kind::Tag, integer.negative ? tag::kNegativeBignum : tag::kBignum);
  appendBytes(out, integer.bytes);
}

void appendFraction(Buffer& out, const Scalar& fraction) {
  if (fraction.preferringFloat().form == Form::Float) return appendDouble(out, fraction.real);
  appendHead(out, Kind::Tag, tag::kDecimalFraction);
  appendHead(out, Kind::Array, 2);
  appendHead(out, Kind::Negative, fraction.magnitude - 1);
  Buffer storage;
  appendInteger(
      out, Scalar::decimal({fraction.negative, std::string(asText(fraction.bytes)), 0}, storage));
}

// An integer where CBOR's own integers hold the value, then a float where that does.
void appendNumber(Buffer& out, const Scalar& number) {
  if (number.form == Form::Integer) return appendInteger(out, number);
  if (number.form == Form::Fraction) return appendFraction(out, number);
  if (number.isNaN()) return appendDouble(out, std::numeric_limits<double>::quiet_NaN());
  const double real = number.toDouble();
  if (number.form == Form::Big && std::is_neq(orderMixed(real, number)))
    return appendInteger(out, number);
  if (real < -0x1p64 || real >= 0x1p64 || real != std::floor(real)) return appendDouble(out, real);
  std::string storage;
  appendInteger(out, floorOf(real, storage));
}

Scalar readTagged(Resolver& resolver, const Value& tag) {
  if (tag.argument > tag::kNegativeBignum && tag.argument != kUint8ArrayTag) {
    const Resolver::Level level(resolver, tag.head);
    return readStandardTag(resolver, tag);
  }
  const Value inner = resolver.resolve({tag.body});
  if (inner.kind == Kind::Tag || inner.isContainer()) return kOther;
  const Scalar content = readScalar(resolver, inner);

  std::optional<Instant> instant;
  if (tag.argument == tag::kDateText) {
    if (content.type == Type::Text) instant = TimeText::readRfc3339(asText(content.bytes));
  } else if (tag.argument == tag::kDateEpoch) {
    if (content.type == Type::Number) instant = Instant::fromSeconds(content.toDouble());
  } else if (content.type == Type::Bytes) {
    if (tag.argument == kUint8ArrayTag) return content;
    return Scalar::bignum(content.bytes, tag.argument == tag::kNegativeBignum);
  }
  return instant ? Scalar::time(*instant) : kOther;
}

}  // namespace

Scalar Scalar::bignum(ByteView magnitude, bool negative) {
  while (!magnitude.empty() && magnitude[0] == 0) magnitude = magnitude.subspan(1);
  if (magnitude.size() > sizeof(uint64_t))
    return {.type = Type::Number, .form = Form::Big, .negative = negative, .bytes = magnitude};
  return integer(magnitude.empty() ? 0 : loadBig(magnitude.data(), magnitude.size()), negative);
}

Scalar Scalar::decimal(const Decimal& number, Buffer& storage) {
  storage.clear();
  if (number.exponent() >= 0) {
    number.appendMagnitude(storage);
    return bignum(storage.view(), number.negative());
  }
  storage.append(number.digits());
  return {.type = Type::Number,
          .form = Form::Fraction,
          .negative = number.negative(),
          .magnitude = static_cast<uint64_t>(-number.exponent()),
          .real = number.toDouble(),
          .bytes = storage.view()};
}

Decimal Scalar::toDecimal() const {
  if (form == Form::Float) return Decimal::ofFloat(real);
  if (form == Form::Fraction)
    return {negative, std::string(asText(bytes)), -static_cast<int64_t>(magnitude)};
  const auto big = std::bit_cast<std::array<uint8_t, sizeof magnitude>>(swapBytes(magnitude));
  return Decimal::ofInteger(form == Form::Big ? bytes : ByteView(big), negative);
}

Scalar Scalar::preferringFloat() const {
  return form == Form::Fraction && Decimal::ofFloat(real) == toDecimal() ? floating(real) : *this;
}

double Scalar::toDouble() const {
  if (form == Form::Float || form == Form::Fraction) return real;
  auto size = static_cast<double>(magnitude);
  if (form == Form::Big) {
    constexpr size_t kPastAnyFloat = 256;
    const size_t dropped = std::min(bytes.size() - sizeof(uint64_t), kPastAnyFloat);
    const auto top = static_cast<double>(loadBig(bytes.data(), sizeof(uint64_t)));
    size = std::ldexp(top, 8 * static_cast<int>(dropped));
  }
  return negative ? -1 - size : size;
}

std::weak_ordering order(const Scalar& left, const Scalar& right) {
  if (left.type != right.type) return left.type <=> right.type;
  switch (left.type) {
    case Type::Number: return orderNumbers(left, right);
    case Type::Boolean: return left.magnitude <=> right.magnitude;
    case Type::Instant: return left.instant <=> right.instant;
    default: return orderBytes(left.bytes, right.bytes);
  }
}

void appendScalar(Buffer& out, const Scalar& scalar) {
  switch (scalar.type) {
    case Type::Number: return appendNumber(out, scalar);
    case Type::Text: return appendText(out, asText(scalar.bytes));
    case Type::Bytes: return appendBytes(out, scalar.bytes);
    case Type::Boolean: return appendHead(out, Kind::Simple, simple::kFalse + scalar.magnitude);
    case Type::Instant: return appendInstant(out, scalar.instant);
    default: return appendHead(out, Kind::Simple, simple::kNull);
  }
}

void appendAsStored(Buffer& out, const Scalar& scalar) {
  if (scalar.type == Type::Other) return out.append(scalar.bytes);
  if (scalar.derived && scalar.type == Type::Bytes) appendHead(out, Kind::Tag, tag::kUuid);
  if (scalar.type != Type::Number || scalar.form == Form::Fraction) appendScalar(out, scalar);
  else if (scalar.form == Form::Float) appendDouble(out, scalar.real);
  else appendInteger(out, scalar);
}

Scalar readUncommonScalar(Resolver& resolver, const Value& value) {
  if (value.kind == Kind::Bytes)
    return {.type = Type::Bytes, .bytes = resolver.content(value).bytes};
  if (value.kind == Kind::Tag) return readTagged(resolver, value);
  if (value.kind == Kind::Map) {
    const Resolver::Level level(resolver, value.head);
    return readTimeMap(resolver, value);
  }
  if (value.kind != Kind::Simple) return kOther;
  if (value.argument == simple::kFalse || value.argument == simple::kTrue)
    return {.type = Type::Boolean, .magnitude = value.argument - simple::kFalse};
  return value.argument == simple::kNull || value.argument == simple::kUndefined ? Scalar()
                                                                                 : kOther;
}

}  // namespace cborseek
