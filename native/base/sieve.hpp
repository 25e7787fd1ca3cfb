#pragma once

#include <array>
#include <vector>

#include "base/bytes.hpp"

namespace cborseek {

// Finds a short needle in many bytes. It compares the needle's three rarest bytes a vector at a
// time, and the rest only where those fit.
class Sieve {
 public:
  static constexpr size_t kLongestNeedle = 32;

  using Histogram = std::array<uint32_t, 256>;
  static Histogram histogramOf(ByteView sample);

  // The needle is not empty. Of a longer one it takes the end, where ids tend to differ. With
  // `foldsCase` an ASCII letter finds both its cases.
  Sieve(std::string_view needle, const Histogram& sample, bool foldsCase = false);

  // Appends each index below `count` at which the needle starts, in order. `kLongestNeedle` bytes
  // past `count` must be readable.
  void find(const uint8_t* bytes, size_t count, std::vector<uint32_t>& hits) const;

 private:
  // Each searches whole vectors from `at` on, and returns how far it got.
  size_t findWide(const uint8_t* bytes, size_t count, std::vector<uint32_t>& hits) const;
  size_t findNarrow(const uint8_t* bytes, size_t at, size_t count,
                    std::vector<uint32_t>& hits) const;
  void confirm(const uint8_t* bytes, size_t at, std::vector<uint32_t>& hits) const;

  std::vector<uint8_t> needle_;
  // For each of its bytes: the bit that is set in what it is compared with, or none.
  std::vector<uint8_t> folds_;
  // Indexes into the needle.
  std::array<size_t, 3> rarest_{};
};

}  // namespace cborseek
