#pragma once

#include "cbor/value/scalar.hpp"

namespace cborseek {

// A sum with no rounding until the end, so the order of its terms does not matter. It is a long
// fixed-point number, of which only the digits that terms have touched are kept.
class ExactSum {
 public:
  void add(const Scalar& number);
  void merge(const ExactSum& other);

  // The nearest float.
  double toDouble() const;
  // Returns the exact integer if no term was a float, and otherwise the nearest float. `storage`
  // must be empty, and the result may point into it.
  Scalar toScalar(Buffer& storage) const;

 private:
  static constexpr int kDigitBits = 32;
  // A term adds less than 2^32 to a digit, so this many cannot overflow it.
  static constexpr uint32_t kTermsBetweenCarries = 1U << 30;

  // Adds or subtracts `magnitude` * 2^`exponent`.
  void addScaled(uint64_t magnitude, int64_t exponent, bool negative);
  int64_t* reach(int64_t first, size_t count);
  void carry();
  // Makes this a magnitude with no zero digit on top, and returns whether it was negative.
  bool takeSign();

  // Digit i has the weight 2^(32 * (`lowest_` + i)). Digits may be negative, or await a carry.
  std::vector<int64_t> digits_;
  int64_t lowest_ = 0;
  // The sum of the infinities and NaNs.
  double nonFinite_ = 0;
  uint32_t terms_ = 0;
  bool anyFloat_ = false;
};

}  // namespace cborseek
