#pragma once

#include "query/groups/aggregation.hpp"

namespace cborseek {

// Some groups of an aggregate, numbered from 0. Each thread fills its own, and merges them into the
// partitions of the query.
class Groups {
 public:
  // `earlier` are those of the pass before, or null. All three must outlive the groups.
  Groups(const Aggregation& aggregation, Pass& pass, const Partitions<Groups>* earlier);

  size_t size() const { return table_.size(); }
  const KeyStore& keys() const { return table_.keys(); }
  // Its groups, and the values that its metrics keep.
  size_t held() const;

  // The group of each key, which it makes if need be. Valid until the next call.
  std::span<const uint32_t> number(std::span<const HashedKey> keys);
  // Adds the selected rows, which are in these groups.
  void add(Vectors& matches, std::span<const uint32_t> groups);
  // The same, where they all have the one key.
  void addAll(Vectors& matches, std::span<const HashedKey> key);
  // Adds records without reading them, where `countsOnly`.
  void addCount(std::span<const HashedKey> key, uint64_t records);
  // Empties it, and keeps its memory. If `expectsRepeats` is false, each key that it is then given
  // makes a group of its own, which is left for the merge to join with others.
  void clear(bool expectsRepeats);

  // Adds the groups `theirs` of `other`, which have these keys, and returns their numbers here.
  std::span<const uint32_t> merge(const Groups& other, std::span<const HashedKey> keys,
                                  std::span<const uint32_t> theirs);
  // Comes after it has been merged into others, in which its groups have these ids.
  void handIn(std::span<const GroupId> ids);

  // Ends a pass over the records, and returns whether all figures are known.
  bool settle(size_t partition);
  // Frees what only adding needs.
  void close() { table_.dropSlots(); }

  // It may view `storage`, which it overwrites.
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
