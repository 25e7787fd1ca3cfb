#pragma once

#include <array>
#include <vector>

#include "storage/reader.hpp"

namespace cborseek {

// Finds where items start, in several runs of them at once. Within a run each head waits for the
// one before, and the skipper's branches are often mispredicted. Side by side and without branches,
// the runs take a fraction of that time.
class Lanes {
 public:
  static constexpr size_t kCount = 4;
  // Run `k` is `[cuts[k], cuts[k + 1])`.
  using Cuts = std::array<uint64_t, kCount + 1>;

  // Returns false if the runs are too long, are not all in the reader's window, or are not each
  // whole, well-formed items. The skipper can then say what is wrong.
  bool split(Reader& in, const Cuts& cuts);

  // Where each item of a run ends, counted from `cuts[0]`.
  std::span<const uint32_t> ends(size_t run) const { return ends_[run]; }

 private:
  std::vector<uint32_t> storage_;
  std::array<std::span<const uint32_t>, kCount> ends_;
};

}  // namespace cborseek
