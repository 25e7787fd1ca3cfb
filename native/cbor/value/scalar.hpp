#pragma once

#include <algorithm>
#include <string>

#include "cbor/resolve/resolver.hpp"
#include "cbor/value/instant.hpp"

namespace cborseek {

// A value as conditions, groups and summaries compare it. A view of `bytes`.
struct Scalar {
  // In the order in which types sort. `Null` includes `undefined`, `Text` a keyword, and `Instant`
  // is a tag or a map that is a time. `Other` is any other container or an unknown tag, which no
  // condition but `Exists` meets.
  enum class Type : uint8_t { Null, Number, Text, Bytes, Boolean, Instant, Other };
  // How a `Number` is held. `Big` is an integer that `Integer` cannot hold, and `Fraction` a
  // decimal that is not whole: its digits in `bytes`, its places in `magnitude`, and the nearest
  // float in `real`.
  enum class Form : uint8_t { Integer, Float, Big, Fraction };

  Type type = Type::Null;
  Form form = Form::Integer;
  // As in CBOR, a negative integer is -1 minus its magnitude.
  bool negative = false;
  // Whether the value was derived from a standard tag or a map; see meanings.hpp.
  bool derived = false;
  // The magnitude of an `Integer`, or 0 or 1 for a `Boolean`.
  uint64_t magnitude = 0;
  double real = 0;
  Instant instant{};
  // `Text`, `Bytes`, or the magnitude of a `Big`: big-endian, with no leading zero.
  ByteView bytes{};

  static Scalar integer(uint64_t magnitude, bool negative = false) {
    return {.type = Type::Number, .negative = negative, .magnitude = magnitude};
  }
  static Scalar signedInteger(int64_t value) {
    return integer(static_cast<uint64_t>(value < 0 ? ~value : value), value < 0);
  }
  static Scalar floating(double real) {
    return {.type = Type::Number, .form = Form::Float, .real = real};
  }
  static Scalar bignum(ByteView magnitude, bool negative);
  // Overwrites `storage`, and returns a scalar that points into it.
  static Scalar decimal(const Decimal& number, Buffer& storage);
  static Scalar text(ByteView bytes) { return {.type = Type::Text, .bytes = bytes}; }
  static Scalar time(Instant instant) { return {.type = Type::Instant, .instant = instant}; }

  bool isNaN() const { return form == Form::Float && real != real; }
  // Converts a `Number` to a double. Exact for a float or a safe integer, and otherwise
  // approximate.
  double toDouble() const;
  // The scalar must be a finite `Number`.
  Decimal toDecimal() const;
  // The float that is printed as a `Fraction`, if there is one. Else the same value.
  Scalar preferringFloat() const;
  // A `Number` that a double holds exactly, and that is not NaN.
  CBORSEEK_INLINE std::optional<double> plainNumber() const {
    constexpr uint64_t kExactInFloat = uint64_t{1} << 53;
    if (type != Type::Number || form > Form::Float || isNaN()) return {};
    if (form == Form::Float) return real;
    if (magnitude >= kExactInFloat) return {};
    return static_cast<double>(static_cast<int64_t>(negative ? ~magnitude : magnitude));
  }
};

// A scalar that owns its bytes.
class OwnedScalar {
 public:
  OwnedScalar() = default;
  explicit OwnedScalar(const Scalar& scalar) : scalar_(scalar), bytes_(asText(scalar.bytes)) {}

  Scalar view() const {
    Scalar scalar = scalar_;
    scalar.bytes = asBytes(bytes_);
    return scalar;
  }

  // Parts of `view`, with no copy.
  Scalar::Type type() const { return scalar_.type; }
  std::string_view bytes() const { return bytes_; }
  CBORSEEK_INLINE std::optional<double> plainNumber() const { return scalar_.plainNumber(); }
  Instant instant() const { return scalar_.instant; }

 private:
  Scalar scalar_;
  std::string bytes_;
};

// As `==`, but short text costs no call.
CBORSEEK_INLINE bool sameText(std::string_view left, std::string_view right) {
  const size_t size = left.size();
  if (size != right.size()) return false;
  if (size < 4 || size > 8) return left == right;
  const auto word = [](std::string_view text, size_t at) {
    return load<uint32_t>(asBytes(text).data() + at);
  };
  return ((word(left, 0) ^ word(right, 0)) | (word(left, size - 4) ^ word(right, size - 4))) == 0;
}

// Only ASCII letters have two cases here.
inline bool sameInAnyCase(std::string_view left, std::string_view right) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c | ' ') : c; };
  return std::ranges::equal(left, right, {}, lower, lower);
}

// A total order: by type, then by value. Numbers compare exactly whatever their form, with NaN
// first, but a float meets a decimal as it is printed. Text compares by its UTF-8 bytes. `Other`
// values compare by `bytes`.
std::weak_ordering order(const Scalar& left, const Scalar& right);

// As `order`, for conditions: different types are unordered, as is NaN with any other number.
inline std::partial_ordering compare(const Scalar& left, const Scalar& right) {
  if (left.type != right.type || left.type == Scalar::Type::Other || left.isNaN() != right.isNaN())
    return std::partial_ordering::unordered;
  return order(left, right);
}

// Appends the normal form, one CBOR item. Two scalars are equal exactly when their normal forms
// are, so 1, 1.0 and the bignum 1 hash alike. Not for `Other`.
void appendScalar(Buffer& out, const Scalar& scalar);

// As `appendScalar`, but a float stays a float and an integer an integer. The `bytes` of an `Other`
// value must be its encoding.
void appendAsStored(Buffer& out, const Scalar& scalar);

Scalar readUncommonScalar(Resolver& resolver, const Value& value);

// Valid until the resolver's next read. Text is not checked to be UTF-8, and a tag whose content
// is not what it should be is `Other`.
CBORSEEK_INLINE Scalar readScalar(Resolver& resolver, const Value& value) {
  if (value.kind == Kind::Text) return Scalar::text(resolver.content(value).bytes);
  if (value.kind <= Kind::Negative)
    return Scalar::integer(value.argument, value.kind == Kind::Negative);
  if (value.kind == Kind::Float) return Scalar::floating(value.number());
  return readUncommonScalar(resolver, value);
}

// RFC 8746's array of bytes, which decodes as a byte string does.
inline constexpr uint64_t kUint8ArrayTag = 64;

}  // namespace cborseek
