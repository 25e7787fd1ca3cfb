#pragma once

#include "query/groups/group_keys.hpp"
#include "query/groups/groups.hpp"

namespace cborseek {

// Finds the group of each row. Where stored columns give the parts of a key as codes, it makes and
// looks up the key only for the first row with those codes. One per thread.
class CodedGroups {
 public:
  // Returns the group number of each selected row. Valid until the next call.
  std::span<const uint32_t> numbersOf(Vectors& matches, GroupKeys& keys, Groups& groups);
  // Call this after the groups have been emptied.
  void forget();

 private:
  // A row whose key its codes do not settle.
  static constexpr uint32_t kUncoded = 0;

  bool findSlots(Vectors& matches, const GroupKeys& keys);

  // What the slots have been worked out for: each part's coding, or its buckets.
  Buffer basis_;
  Buffer nextBasis_;
  // By slot: one more than its group, or 0.
  std::vector<uint32_t> known_;
  std::vector<uint32_t> used_;

  // By the index of a row in the selection.
  std::array<uint32_t, kBatchRows> slots_{};
  std::array<uint32_t, kBatchRows> numbers_{};
  // The rows whose keys must be made, and their indexes.
  std::array<Row, kBatchRows> newRows_{};
  std::array<Row, kBatchRows> newIndexes_{};
};

}  // namespace cborseek
