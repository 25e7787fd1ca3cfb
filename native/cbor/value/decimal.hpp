#pragma once

#include <compare>
#include <optional>
#include <string>

#include "base/buffer.hpp"

namespace cborseek {

// An exact decimal number: its digits times a power of ten. Each call is at most quadratic in them.
class Decimal {
 public:
  Decimal() = default;
  Decimal(bool negative, std::string digits, int64_t exponent);
  // A CBOR integer: big-endian, and if negative -1 minus that.
  static Decimal ofInteger(ByteView magnitude, bool negative);
  // A finite float as it is printed, so that 19.99 is 19.99. From 2^53 on, its exact value.
  static Decimal ofFloat(double real);
  // Digits, perhaps with a sign and a fraction.
  static std::optional<Decimal> parse(std::string_view text);

  bool negative() const { return negative_; }
  // The digits, with no leading or trailing zeros. Empty for the number zero.
  const std::string& digits() const { return digits_; }
  int64_t exponent() const { return exponent_; }

  Decimal timesTenTo(int64_t power) const { return {negative_, digits_, exponent_ + power}; }
  Decimal floor() const;
  // The nearest float.
  double toDouble() const;
  // Inverts `ofInteger`, for a whole number.
  void appendMagnitude(Buffer& out) const;

  Decimal operator+(const Decimal& other) const;
  std::strong_ordering operator<=>(const Decimal& other) const;
  bool operator==(const Decimal&) const = default;

 private:
  std::strong_ordering compareSize(const Decimal& other) const;
  // The power of ten just above its first digit.
  int64_t top() const { return exponent_ + std::ssize(digits_); }
  int digitAt(int64_t power) const;

  bool negative_ = false;
  std::string digits_;
  int64_t exponent_ = 0;
};

}  // namespace cborseek
