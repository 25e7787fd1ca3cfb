#pragma once

#include "cbor/value/scalar.hpp"

namespace cborseek {

// Appends bytes that sort as `order` does, of which none is the start of another. All `Other`
// values are equal.
void appendSortKey(Buffer& out, const Scalar& value);

// The float nearest to the number that a key starts with, if it starts with one.
std::optional<double> leadingNumber(std::string_view key, bool inverted);

// Makes the bytes from `begin` on sort the other way.
inline void invertFrom(Buffer& key, size_t begin) {
  for (size_t at = begin; at < key.size(); ++at) key.data()[at] ^= 0xff;
}

}  // namespace cborseek
