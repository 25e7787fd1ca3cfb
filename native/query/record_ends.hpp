#pragma once

#include "cbor/wire/lanes.hpp"
#include "read/items.hpp"

namespace cborseek {

// Where a log's next few hundred records end, found in lanes that start at its anchors. It serves
// records that have no layout in common.
class RecordEnds {
 public:
  // Finds the ends of the first records of `positions`, the first of which starts at `offset`.
  // Finds none if the index cannot help or the data is not as expected.
  void find(Items& items, Reader& in, Span positions, uint64_t offset);

  bool empty() const { return next_ == ends_.size(); }
  uint64_t take() { return ends_[next_++]; }
  void clear() { next_ = ends_.size(); }

 private:
  Lanes lanes_;
  std::vector<uint64_t> ends_;
  size_t next_ = 0;
};

}  // namespace cborseek
