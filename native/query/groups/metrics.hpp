#pragma once

#include "cbor/batch/vectors.hpp"
#include "query/groups/partitions.hpp"

namespace cborseek {

// A figure that an aggregate gives for each group.
struct Metric {
  // `Records` counts records, and `Count` the values that are not null.
  enum class Measure : uint8_t {
    Records,
    Count,
    Sum,
    Min,
    Max,
    Mean,
    Distinct,
    Quantile,
    RoughQuantile,
    // The value in the record with the least or the greatest position.
    First,
    Last
  };

  std::string name;
  Measure measure = Measure::Records;
  size_t field = 0;
  // The quantile, from 0 to 1.
  double quantile = 0;
  const ValueRules* rules = nullptr;
  // The role of the metric's field, if it has one.
  std::optional<Role> role{};

  Scalar sortable(const Scalar& value) const { return rules->sortable(value, role); }
};

// The different values of one distinct count, each after the id of its group.
struct DistinctValues {
  // Fills `counts`, and frees the values.
  void count();

  Partitions<KeyTable> tables;
  std::atomic<uint64_t> bytes = 0;
  // By the partition and the number of a group.
  std::array<std::vector<uint32_t>, kPartitions> counts;
};

// What the threads share during one pass over the records.
struct Pass {
  // How many more numbers the exact quantiles may keep, over all groups.
  std::atomic<int64_t> room = 0;
  // By metric. Null unless it is a distinct count.
  std::vector<std::unique_ptr<DistinctValues>> values;
};

// The state of one metric that reads a field, for groups numbered from 0. A figure depends only on
// the values and their positions, and not on their order or on how they were split between columns.
class MetricColumn {
 public:
  // `number` is the metric's index. Returns null for a metric that counts records.
  static std::unique_ptr<MetricColumn> create(const Metric& metric, Pass& pass, size_t number);

  MetricColumn() = default;
  MetricColumn(const MetricColumn&) = delete;
  MetricColumn& operator=(const MetricColumn&) = delete;
  virtual ~MetricColumn() = default;

  // The number of groups only grows, or is reset to 0.
  virtual void resize(size_t /*groups*/) {}
  // Takes the values of the selected rows, each of which is in one of `groups`, in their order.
  virtual void add(Vectors& matches, std::span<const uint32_t> groups) = 0;
  // How many values it keeps until it is merged.
  virtual size_t held() const { return 0; }
  // Merges each group in `theirs` of `other` into the corresponding entry of `groups`.
  virtual void merge(std::span<const uint32_t> /*groups*/, const MetricColumn& /*other*/,
                     std::span<const uint32_t> /*theirs*/) {}
  // Call this after merging. `ids` are the ids that these groups got in the merge's target.
  virtual void handIn(std::span<const GroupId> /*ids*/) {}

  // Tells a new group what an earlier pass over the same records has found for it.
  virtual void inherit(size_t /*group*/, const MetricColumn& /*earlier*/, size_t /*same*/) {}
  // Ends a pass, and returns whether every group has its figure.
  virtual bool settle(size_t /*partition*/) { return true; }
  // It may view `storage`, which it overwrites.
  virtual Scalar figureOf(size_t group, Buffer& storage) const = 0;
};

}  // namespace cborseek
