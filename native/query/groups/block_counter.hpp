#pragma once

#include <functional>

#include "query/groups/aggregation.hpp"
#include "query/prune.hpp"

namespace cborseek {

// Adds a block's matches to the groups of an aggregate that only counts, without reading them. It
// can if every key is the same throughout the block, as the minute of a time often is. If all the
// block's records match, one key may instead have tallies.
class BlockCounter final : public Counter {
 public:
  // Takes records by the value of each key before any bucket, or nothing for an absent field.
  using Add = std::function<void(std::span<const std::optional<Scalar>>, uint64_t records)>;

  // `summaries` is null if the part has none.
  BlockCounter(const Aggregation& aggregation, Summaries* summaries, Add add);

  bool addAny(uint64_t matches) override;
  bool addInBlock(size_t block, uint64_t matches) override;
  void finish() override;

 private:
  bool findSharedKey(size_t key, size_t block);
  void addTallies(size_t key, size_t block);

  const Aggregation& aggregation_;
  Add add_;
  std::span<const Block> blocks_;
  // The summary of each key's field, or null if the field has none.
  std::vector<const FieldSummary*> summaries_;
  std::vector<std::optional<Scalar>> key_;
  // Sums that spare a look-up for each block: with no key, and by value with just one.
  uint64_t total_ = 0;
  std::vector<uint64_t> byValue_;
};

}  // namespace cborseek
