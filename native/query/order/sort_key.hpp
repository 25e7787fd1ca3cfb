#pragma once

#include <limits>

#include "cbor/value/scalar.hpp"
#include "query/order/float_order.hpp"

namespace cborseek {

// Appends bytes that sort as `order` does, of which none is the start of another. All `Other`
// values are equal.
void appendSortKey(Buffer& out, const Scalar& value);

// Tells the values that would start a key past a given one, if that starts with a number.
class LeadingBound {
 public:
  // The size of the key of a number that a float holds exactly.
  static constexpr size_t kBytes = 2 + sizeof(double);

  CBORSEEK_INLINE LeadingBound(std::string_view key, bool descending) : descending_(descending) {
    const uint64_t mask = descending ? UINT64_MAX : 0;
    const auto byteAt = [&](size_t at) { return static_cast<uint8_t>(asBytes(key)[at] ^ mask); };
    if (key.size() < kBytes || byteAt(0) != static_cast<uint8_t>(Scalar::Type::Number)) return;
    nearest_ = fromOrderedBits(loadBig(&asBytes(key)[1], sizeof(double)) ^ mask);
    isExact_ = byteAt(kBytes - 1) == 1;
  }

  CBORSEEK_INLINE bool equals(std::optional<double> number) const {
    return isExact_ && number == nearest_;
  }
  CBORSEEK_INLINE bool excludes(std::optional<double> number) const {
    return number && (descending_ ? *number < nearest_ : *number > nearest_);
  }
  bool excludesNull() const { return descending_ && nearest_ == nearest_; }

 private:
  // NaN unless the key starts with a number.
  double nearest_ = std::numeric_limits<double>::quiet_NaN();
  bool isExact_ = false;
  bool descending_;
};

// Makes the bytes from `begin` on sort the other way.
inline void invertFrom(Buffer& key, size_t begin) {
  for (size_t at = begin; at < key.size(); ++at) key.data()[at] ^= 0xff;
}

}  // namespace cborseek
