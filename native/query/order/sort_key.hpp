#pragma once

#include "cbor/value/scalar.hpp"

namespace cborseek {

// Appends bytes that sort as `order` does, of which none is the start of another. All `Other`
// values are equal.
void appendSortKey(Buffer& out, const Scalar& value);

// Tells the values that would start a key past a given one, if that starts with a number.
class LeadingBound {
 public:
  LeadingBound(std::string_view key, bool descending);

  CBORSEEK_INLINE bool excludes(std::optional<double> number) const {
    return number && (descending_ ? *number < nearest_ : *number > nearest_);
  }
  bool excludesNull() const { return descending_ && nearest_ == nearest_; }

 private:
  // NaN for any other key.
  double nearest_;
  bool descending_;
};

// Makes the bytes from `begin` on sort the other way.
inline void invertFrom(Buffer& key, size_t begin) {
  for (size_t at = begin; at < key.size(); ++at) key.data()[at] ^= 0xff;
}

}  // namespace cborseek
