#pragma once

#include "base/sieve.hpp"
#include "query/filter.hpp"

namespace cborseek {

struct Needle {
  std::string_view text;
  bool foldsCase = false;
};

// Searches a log's raw bytes for text that every match of a filter must contain. A string reference
// lies in the same record as its string, so only a chunked string can hide such text, and the
// search reports those too. One per thread.
class RawSearch {
 public:
  explicit RawSearch(const Condition& condition);

  // Whether the condition has any required text to search for.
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
  // The offsets of the hits within the slice, in descending order.
  std::vector<uint32_t> hits_;
};

}  // namespace cborseek
