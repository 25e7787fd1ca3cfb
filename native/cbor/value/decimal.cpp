#include "cbor/value/decimal.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <vector>

namespace cborseek {

Decimal::Decimal(bool negative, std::string digits, int64_t exponent) : digits_(std::move(digits)) {
  digits_.erase(0, digits_.find_first_not_of('0'));
  if (digits_.empty()) return;
  const size_t kept = digits_.find_last_not_of('0') + 1;
  negative_ = negative;
  exponent_ = exponent + static_cast<int64_t>(digits_.size() - kept);
  digits_.resize(kept);
}

Decimal Decimal::ofInteger(ByteView magnitude, bool negative) {
  // Lowest first.
  std::string digits;
  const auto multiplyAndAdd = [&](int factor, int carry) {
    for (size_t at = 0; at < digits.size() || carry != 0; ++at, carry /= 10) {
      if (at == digits.size()) digits += '0';
      carry += (digits[at] - '0') * factor;
      digits[at] = static_cast<char>('0' + carry % 10);
    }
  };
  for (const uint8_t byte : magnitude) multiplyAndAdd(256, byte);
  if (negative) multiplyAndAdd(1, 1);
  return {negative, {digits.rbegin(), digits.rend()}, 0};
}

Decimal Decimal::ofFloat(double real) {
  std::array<char, 400> text{};
  char* const first = text.data();
  char* const last = first + text.size();
  const char* end = std::abs(real) < 0x1p53
                        ? std::to_chars(first, last, real, std::chars_format::fixed).ptr
                        : std::to_chars(first, last, real, std::chars_format::fixed, 0).ptr;
  return parse({first, end}).value_or(Decimal());
}

std::optional<Decimal> Decimal::parse(std::string_view text) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  const size_t point = std::min(text.find('.'), text.size());
  const std::string_view fraction = text.substr(std::min(point + 1, text.size()));
  std::string digits = std::string(text.substr(0, point)).append(fraction);
  if (point == 0 || text.ends_with('.') || digits.find_first_not_of("0123456789") != digits.npos)
    return {};
  return Decimal(negative, std::move(digits), -std::ssize(fraction));
}

Decimal Decimal::floor() const {
  if (exponent_ >= 0) return *this;
  const Decimal whole(negative_,
                      digits_.substr(0, static_cast<size_t>(std::max<int64_t>(top(), 0))), 0);
  return negative_ ? whole + Decimal(true, "1", 0) : whole;
}

double Decimal::toDouble() const {
  // With no point in it, the text is the same in any locale.
  const std::string text = (negative_ ? "-0" : "0") + digits_ + "e" + std::to_string(exponent_);
  return std::strtod(text.c_str(), nullptr);
}

void Decimal::appendMagnitude(Buffer& out) const {
  const Decimal size = negative_ ? *this + Decimal(false, "1", 0) : *this;
  // Lowest first.
  std::vector<uint8_t> bytes;
  for (int64_t power = size.top(); power-- > 0;) {
    auto carry = static_cast<unsigned>(size.digitAt(power));
    for (size_t at = 0; at < bytes.size() || carry != 0; ++at, carry >>= 8) {
      if (at == bytes.size()) bytes.push_back(0);
      carry += bytes[at] * 10U;
      bytes[at] = static_cast<uint8_t>(carry);
    }
  }
  std::ranges::reverse(bytes);
  out.append(bytes);
}

int Decimal::digitAt(int64_t power) const {
  if (power < exponent_ || power >= top()) return 0;
  return digits_[static_cast<size_t>(top() - 1 - power)] - '0';
}

Decimal Decimal::operator+(const Decimal& other) const {
  if (std::is_lt(compareSize(other))) return other + *this;
  if (other.digits_.empty()) return *this;
  const int sign = negative_ == other.negative_ ? 1 : -1;
  const int64_t lowest = std::min(exponent_, other.exponent_);
  std::string digits(static_cast<size_t>(top() + 1 - lowest), '0');
  int carry = 0;
  for (int64_t power = lowest; power <= top(); ++power) {
    const int sum = digitAt(power) + sign * other.digitAt(power) + carry;
    carry = sum < 0 ? -1 : sum / 10;
    digits[static_cast<size_t>(top() - power)] = static_cast<char>('0' + sum - 10 * carry);
  }
  return {negative_, std::move(digits), lowest};
}

std::strong_ordering Decimal::compareSize(const Decimal& other) const {
  if (digits_.empty() || other.digits_.empty()) return digits_.size() <=> other.digits_.size();
  return top() != other.top() ? top() <=> other.top() : digits_.compare(other.digits_) <=> 0;
}

std::strong_ordering Decimal::operator<=>(const Decimal& other) const {
  if (negative_ != other.negative_) return other.negative_ <=> negative_;
  return negative_ ? other.compareSize(*this) : compareSize(other);
}

}  // namespace cborseek
