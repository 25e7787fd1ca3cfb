#pragma once

#include "base/sieve.hpp"
#include "query/filter.hpp"

namespace cborseek {

struct Needle {
  std::string_view text;
  bool foldsCase = false;
};

// Looks through a log's bytes for text without which no record can match a filter. A reference
// stands in the same record as its string, so only chunks can hide such text, and it finds those
// too. One per thread.
class RawSearch {
 public:
  explicit RawSearch(const Condition& condition);

  // Whether the condition has such text.
  bool possible() const { return !needles_.empty(); }

  // Forgets what it has searched.
  void reset() { slice_ = {}; }

  // An offset such that no record that lies in `range` and ends before it can match, or else
  // `range.end`. The start of `range` never goes back between two resets. It throws nothing, but
  // stops at bytes that it cannot read.
  uint64_t next(Reader& in, Span range);

 private:
  bool searchSlice(Reader& in, Span range);

  std::vector<Needle> needles_;
  // Whether a needle may be in a byte string.
  bool forBytes_;
  std::vector<Sieve> sieves_;
  Span slice_;
  // Within the slice, the last first.
  std::vector<uint32_t> hits_;
};

}  // namespace cborseek
