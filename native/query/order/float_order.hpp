// A float's bits, turned so that they order as unsigned integers do. It is not NaN.
#pragma once

#include <bit>
#include <cstdint>

namespace cborseek {

inline constexpr uint64_t kSignBit = uint64_t{1} << 63;

inline uint64_t orderedBits(double real) {
  const auto bits = std::bit_cast<uint64_t>(real);
  return real < 0 ? ~bits : bits | kSignBit;
}

inline double fromOrderedBits(uint64_t bits) {
  return std::bit_cast<double>((bits & kSignBit) != 0 ? bits ^ kSignBit : ~bits);
}

}  // namespace cborseek
