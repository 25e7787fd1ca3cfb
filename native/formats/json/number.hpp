#pragma once

#include "base/buffer.hpp"

namespace cborseek::json {

// A JSON number, taken apart. The views point into the text that it was parsed from.
struct Number {
  bool negative = false;
  // Written with a fraction or an exponent.
  bool real = false;
  std::string_view whole;
  std::string_view fraction;
  int64_t exponent = 0;
};

// Whether all of `text` is one number as RFC 8259 spells it. Returning the parts by value would
// cost more than finding them.
bool parseNumber(std::string_view text, Number& number);

// Appends an integer exactly, whatever its size. Any other number becomes the nearest 64-bit float,
// or a decimal fraction if it has more digits than a float keeps. Returns false if it is too large
// for a float. Quadratic in the digits past 64 bits.
bool appendNumber(Buffer& out, const Number& number);

}  // namespace cborseek::json
