#include "formats/json/number.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "cbor/value/decimal.hpp"
#include "cbor/value/meanings.hpp"
#include "cbor/wire/head.hpp"
#include "cbor/wire/tags.hpp"

namespace cborseek::json {
namespace {

// So many digits always fit 64 bits.
constexpr size_t kWordDigits = 19;
// No program needs more digits than these to write a float.
constexpr size_t kFloatDigits = 17;
// Far past the range of a float, however many digits come before it.
constexpr int64_t kExponentCap = 1'000'000;
constexpr uint64_t kExactInDouble = uint64_t{1} << 53;
constexpr std::array kExactPowers{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

bool take(std::string_view& text, char wanted) {
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

std::string_view takeDigits(std::string_view& text) {
  size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

uint64_t accumulate(uint64_t value, std::string_view digits) {
  for (const char digit : digits) value = value * 10 + static_cast<uint64_t>(digit - '0');
  return value;
}

double magnitudeOf(const Number& number) {
  const int64_t scale = number.exponent - static_cast<int64_t>(number.fraction.size());
  const auto steps = static_cast<size_t>(std::abs(scale));
  if (number.whole.size() + number.fraction.size() <= kWordDigits && steps < kExactPowers.size()) {
    // With both operands exact, the one rounding of the result is the right one.
    const uint64_t digits = accumulate(accumulate(0, number.whole), number.fraction);
    const auto exact = static_cast<double>(digits);
    if (digits <= kExactInDouble)
      return scale < 0 ? exact / kExactPowers[steps] : exact * kExactPowers[steps];
  }
  // Spelled without a decimal point, which `strtod` would take from the locale.
  std::string text(number.whole);
  text.append(number.fraction).append("e").append(std::to_string(scale));
  return std::strtod(text.c_str(), nullptr);
}

void appendLongInteger(Buffer& out, const Number& number) {
  constexpr size_t kGroupDigits = 9;
  std::vector<uint32_t> limbs;  // The lowest first.
  for (size_t at = 0; at < number.whole.size(); at += kGroupDigits) {
    const std::string_view group = number.whole.substr(at, kGroupDigits);
    const auto factor = static_cast<uint64_t>(kExactPowers[group.size()]);
    uint64_t carry = accumulate(0, group);
    for (uint32_t& limb : limbs) {
      carry += limb * factor;
      limb = static_cast<uint32_t>(carry);
      carry >>= 32;
    }
    if (carry != 0) limbs.push_back(static_cast<uint32_t>(carry));
  }
  // CBOR stores -1 - n.
  if (number.negative) {
    for (uint32_t& limb : limbs)
      if (limb-- != 0) break;
  }

  Buffer big;
  for (size_t i = limbs.size(); i-- != 0;) big.appendBig(limbs[i], sizeof(uint32_t));
  ByteView bytes = big.view();
  while (bytes.front() == 0) bytes = bytes.subspan(1);
  if (bytes.size() <= sizeof(uint64_t)) {
    return appendHead(out, number.negative ? Kind::Negative : Kind::Unsigned,
                      loadBig(bytes.data(), bytes.size()));
  }
  appendHead(out, Kind::Tag, number.negative ? tag::kNegativeBignum : tag::kBignum);
  appendBytes(out, bytes);
}

void appendWhole(Buffer& out, const Number& number) {
  if (number.whole.size() > kWordDigits) appendLongInteger(out, number);
  else if (number.negative) appendHead(out, Kind::Negative, accumulate(0, number.whole) - 1);
  else appendHead(out, Kind::Unsigned, accumulate(0, number.whole));
}

// Whether `digits` are those of `real` written at that length, as by `printf("%.20f")`.
bool spellsFloat(std::string_view digits, double real) {
  constexpr size_t kPointAndExponent = 8;
  std::string text(digits.size() + kPointAndExponent, '\0');
  std::to_chars(text.data(), text.data() + text.size(), real, std::chars_format::scientific,
                static_cast<int>(digits.size() - 1));
  return text.erase(1, 1).starts_with(digits);
}

// Appends a decimal fraction if the float `magnitude` would lose digits of `number`.
bool appendLongDecimal(Buffer& out, const Number& number, double magnitude) {
  const std::string written = std::string(number.whole).append(number.fraction);
  const Decimal exact(false, written, number.exponent - std::ssize(number.fraction));
  const std::string& digits = exact.digits();
  const int64_t power = exact.exponent();
  // Queries would not take a larger decimal for a number. A byte holds more than two digits.
  const bool isTooLarge =
      digits.size() > 2 * kLongestMantissa || std::cmp_greater(std::abs(power), kLargestExponent);
  if (digits.size() <= kFloatDigits || isTooLarge || spellsFloat(digits, magnitude)) return false;

  appendHead(out, Kind::Tag, tag::kDecimalFraction);
  appendHead(out, Kind::Array, 2);
  appendHead(out, power < 0 ? Kind::Negative : Kind::Unsigned,
             static_cast<uint64_t>(power < 0 ? ~power : power));
  appendWhole(out, {.negative = number.negative, .whole = digits, .fraction = {}});
  return true;
}

}  // namespace

bool parseNumber(std::string_view text, Number& number) {
  number = {};
  number.negative = take(text, '-');
  number.whole = takeDigits(text);
  if (number.whole.empty() || (number.whole.size() > 1 && number.whole[0] == '0')) return false;
  if (text.empty()) return true;

  number.real = true;
  if (take(text, '.')) {
    number.fraction = takeDigits(text);
    if (number.fraction.empty()) return false;
  }
  if (take(text, 'e') || take(text, 'E')) {
    const bool downward = !take(text, '+') && take(text, '-');
    const std::string_view digits = takeDigits(text);
    if (digits.empty()) return false;
    for (const char digit : digits)
      number.exponent = std::min(number.exponent * 10 + (digit - '0'), kExponentCap);
    if (downward) number.exponent = -number.exponent;
  }
  return text.empty();
}

bool appendNumber(Buffer& out, const Number& number) {
  // Only a float can hold -0.
  if (!number.real && !(number.negative && number.whole == "0")) {
    appendWhole(out, number);
    return true;
  }
  const double magnitude = magnitudeOf(number);
  if (!std::isfinite(magnitude)) return false;
  const bool isLong = number.whole.size() + number.fraction.size() > kFloatDigits;
  if (!isLong || !appendLongDecimal(out, number, magnitude))
    appendDouble(out, number.negative ? -magnitude : magnitude);
  return true;
}

}  // namespace cborseek::json
