#pragma once

#include <atomic>

#include "cbor/value/fields.hpp"
#include "cbor/value/time_rules.hpp"

namespace cborseek {

// A figure that an aggregate gives for each group.
struct Metric {
  // Mirrors `Native.Measure`. `Records` counts records, and `Count` the values that are not null.
  enum class Measure : uint8_t {
    Records,
    Count,
    Sum,
    Min,
    Max,
    Mean,
    Distinct,
    Quantile,
    RoughQuantile
  };

  std::string name;
  Measure measure = Measure::Records;
  size_t field = 0;
  // From 0 to 1.
  double quantile = 0;
  const TimeRules* times = nullptr;
  // How many more values the quantiles of a query may keep, over all groups and threads.
  std::shared_ptr<std::atomic<int64_t>> room{};
};

// The state of one metric that reads a field, for groups numbered from 0. What it appends depends
// only on the values, and not on their order or on how they were split between columns.
class MetricColumn {
 public:
  static std::unique_ptr<MetricColumn> create(const Metric& metric);

  MetricColumn() = default;
  MetricColumn(const MetricColumn&) = delete;
  MetricColumn& operator=(const MetricColumn&) = delete;
  virtual ~MetricColumn() = default;

  virtual void addGroup() = 0;
  // Tells the last group what an earlier pass over the same records has found for it.
  virtual void inherit(const MetricColumn& earlier, size_t earlierGroup) = 0;
  // Ends a pass, and returns whether every group has its figure.
  virtual bool settle() = 0;
  // Takes in the values of the record that `fields` has last read.
  virtual void add(size_t group, FieldReader& fields) = 0;
  // `other` is a column of the same metric.
  virtual void merge(size_t group, const MetricColumn& other, size_t otherGroup) = 0;
  // One CBOR item.
  virtual void append(size_t group, Buffer& out) const = 0;
};

}  // namespace cborseek
