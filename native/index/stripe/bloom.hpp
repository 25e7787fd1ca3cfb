// A Bloom filter whose bits for one value all lie in one cache line.
#pragma once

#include <array>

#include "cbor/value/scalar.hpp"

namespace cborseek {

struct alignas(64) BloomLine {
  std::array<uint64_t, 8> words{};
};

// Equal scalars hash alike, whatever their encoding. Not for `Other`. Overwrites `scratch`.
uint64_t hashOf(const Scalar& value, Buffer& scratch);

// Where a value is in a filter of any size: one bit in each word of one line.
class BloomProbe {
 public:
  explicit BloomProbe(uint64_t hash) : selector_(hash >> 48) {
    for (uint64_t& word : bits_.words) {
      word = uint64_t{1} << (hash & 63);
      hash >>= 6;
    }
  }

  size_t lineAmong(size_t lines) const { return selector_ * lines >> 16; }

  // Has no branch, so that the cache misses of successive filters overlap.
  bool isIn(const BloomLine& line) const {
    uint64_t absent = 0;
    for (size_t i = 0; i < bits_.words.size(); ++i) absent |= bits_.words[i] & ~line.words[i];
    return absent == 0;
  }

  void addTo(BloomLine& line) const {
    for (size_t i = 0; i < bits_.words.size(); ++i) line.words[i] |= bits_.words[i];
  }

 private:
  BloomLine bits_;
  uint64_t selector_;
};

}  // namespace cborseek
