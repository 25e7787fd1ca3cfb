#include "tools/edit/numbers.hpp"

#include <cfloat>
#include <cmath>

namespace cborseek {
namespace {

constexpr double kTwoToThe64 = 0x1p64;

std::optional<double> exactDouble(const Head& number) {
  if (number.kind == Kind::Float) return number.number();
  if (number.kind > Kind::Negative) return {};
  const bool negative = number.kind == Kind::Negative;
  if (negative && number.argument == UINT64_MAX) return -kTwoToThe64;

  const uint64_t magnitude = number.argument + (negative ? 1 : 0);
  const auto rounded = static_cast<double>(magnitude);
  if (rounded == kTwoToThe64 || static_cast<uint64_t>(rounded) != magnitude) return {};
  return negative ? -rounded : rounded;
}

// Returns the bits of a 16-bit float near the value. It equals the value if any 16-bit float does.
uint64_t nearHalf(double value) {
  if (std::isnan(value)) return 0x7e00;
  const double magnitude = std::fabs(value);
  uint64_t bits = 0x7c00;
  if (magnitude < 0x1p16) {
    const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
    // A normal half's leading one carries into its exponent.
    bits = (static_cast<uint64_t>(exponent + 14) << 10) +
           static_cast<uint64_t>(std::ldexp(magnitude, 10 - exponent));
  }
  return std::signbit(value) ? bits | 0x8000 : bits;
}

std::optional<uint64_t> floatBits(const Head& number, unsigned width) {
  const std::optional<double> value = exactDouble(number);
  if (!value) return {};
  if (width == 8) return std::bit_cast<uint64_t>(*value);
  if (std::isfinite(*value) && std::fabs(*value) > FLT_MAX) return {};
  const uint64_t bits =
      width == 4 ? std::bit_cast<uint32_t>(static_cast<float>(*value)) : nearHalf(*value);
  if (!std::isnan(*value) && widenFloat(bits, width) != *value) return {};
  return bits;
}

std::optional<uint64_t> integerCellBits(const Head& number, CellType type) {
  const std::optional<Head> integer = exactInteger(number);
  if (!integer) return {};
  const bool negative = integer->kind == Kind::Negative;
  const int magnitudeBits = 8 * type.width - (type.isSigned ? 1 : 0);
  if ((negative && !type.isSigned) ||
      static_cast<int>(std::bit_width(integer->argument)) > magnitudeBits)
    return {};
  return negative ? ~integer->argument : integer->argument;
}

}  // namespace

std::optional<Head> exactInteger(const Head& number) {
  if (number.kind <= Kind::Negative) return number;
  if (number.kind != Kind::Float) return {};
  const double value = number.number();
  if (value == -kTwoToThe64) return Head{Kind::Negative, kMaxHeadSize, false, UINT64_MAX};
  if (std::trunc(value) != value || std::fabs(value) >= kTwoToThe64) return {};
  const auto magnitude = static_cast<uint64_t>(std::fabs(value));
  if (!std::signbit(value)) return Head{Kind::Unsigned, kMaxHeadSize, false, magnitude};
  if (magnitude == 0) return {};
  return Head{Kind::Negative, kMaxHeadSize, false, magnitude - 1};
}

bool appendNumberLike(Buffer& out, const Head& number, const Head& like) {
  const unsigned width = like.size - 1U;
  if (like.kind == Kind::Float) {
    const std::optional<uint64_t> bits = floatBits(number, width);
    if (bits) appendHead(out, Kind::Float, *bits, width);
    return bits.has_value();
  }
  const std::optional<Head> integer = exactInteger(number);
  if (like.kind > Kind::Negative || !integer || argumentWidth(integer->argument) > width)
    return false;
  appendHead(out, integer->kind, integer->argument, width);
  return true;
}

bool appendCell(Buffer& out, const Head& number, CellType type) {
  const std::optional<uint64_t> bits =
      type.isFloat ? floatBits(number, type.width) : integerCellBits(number, type);
  if (!bits) return false;
  if (type.littleEndian) out.appendLittle(*bits, type.width);
  else out.appendBig(*bits, type.width);
  return true;
}

std::string nameOf(CellType type) {
  const char* family = type.isFloat ? "float" : type.isSigned ? "int" : "uint";
  return family + std::to_string(8 * type.width);
}

}  // namespace cborseek
