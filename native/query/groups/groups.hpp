#pragma once

#include "query/groups/aggregation.hpp"

namespace cborseek {

// Some groups of an aggregate, numbered from 0. Each thread fills its own, and merges them into the
// partitions of the query.
class Groups {
 public:
  // `earlier` holds the previous pass's groups, or is null. The arguments must outlive the groups.
  Groups(const Aggregation& aggregation, Pass& pass, const Partitions<Groups>* earlier);

  size_t size() const { return table_.size(); }
  const KeyStore& keys() const { return table_.keys(); }
  // The number of groups, plus the number of values that their metrics keep.
  size_t held() const;

  // The group of each key, which it makes if need be. Valid until the next call.
  std::span<const uint32_t> number(std::span<const HashedKey> keys);
  // Adds the selected rows, which are in these groups.
  void add(Vectors& matches, std::span<const uint32_t> groups);
  // Like `add`, for rows that all have the same key.
  void addAll(Vectors& matches, std::span<const HashedKey> key);
  // Adds records without reading them, where `countsOnly`.
  void addCount(std::span<const HashedKey> key, uint64_t records);
  // Removes all groups but keeps the memory. If `expectsRepeats` is false, each later key makes its
  // own group, and the merge combines the duplicates.
  void clear(bool expectsRepeats);

  // Adds the groups `theirs` of `other`, which have these keys, and returns their numbers here.
  std::span<const uint32_t> merge(const Groups& other, std::span<const HashedKey> keys,
                                  std::span<const uint32_t> theirs);
  // Call this after merging. `ids` are the ids that these groups got in the merge's target.
  void handIn(std::span<const GroupId> ids);

  // Ends a pass over the records, and returns whether all figures are known.
  bool settle(size_t partition);
  // Frees what only adding needs.
  void close() { table_.dropSlots(); }

  // Returns a group's value for a metric. The result may point into `storage`, which is
  // overwritten.
  CBORSEEK_INLINE Scalar figureOf(size_t group, size_t metric, Buffer& storage) const {
    return columns_[metric] ? columns_[metric]->figureOf(group, storage)
                            : Scalar::integer(records_[group]);
  }

 private:
  const Partitions<Groups>* earlier_;
  KeyTable table_;
  bool expectsRepeats_ = true;
  std::vector<uint64_t> records_;
  // By metric. Null for one that counts records.
  std::vector<std::unique_ptr<MetricColumn>> columns_;
  // The group of each key that was last given.
  std::vector<uint32_t> numbers_;
};

}  // namespace cborseek
