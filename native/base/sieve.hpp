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

  // `needle` must not be empty. Only its last `kLongestNeedle` bytes are used, since ids tend to
  // differ at the end. With `foldsCase`, an ASCII letter matches in either case.
  Sieve(std::string_view needle, const Histogram& sample, bool foldsCase = false);

  // Appends each index below `count` at which the needle starts, in order. `kLongestNeedle` bytes
  // past `count` must be readable.
  void find(const uint8_t* bytes, size_t count, std::vector<uint32_t>& hits) const;

 private:
  // Both functions search whole vectors only, and return the index at which they stopped.
  size_t findWide(const uint8_t* bytes, size_t count, std::vector<uint32_t>& hits) const;
  size_t findNarrow(const uint8_t* bytes, size_t at, size_t count,
                    std::vector<uint32_t>& hits) const;
  void confirm(const uint8_t* bytes, size_t at, std::vector<uint32_t>& hits) const;

  std::vector<uint8_t> needle_;
  // For each needle byte, the case bit to set in the input byte before comparing, or 0.
  std::vector<uint8_t> folds_;
  // Indexes into the needle.
  std::array<size_t, 3> rarest_{};
};

}  // namespace cborseek
