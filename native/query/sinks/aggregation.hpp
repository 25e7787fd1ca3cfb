#pragma once

#include "query/sinks/metrics.hpp"

namespace cborseek {

// Rounds numbers and times down to a multiple of a width.
struct Bucket {
  // In the numbers' own unit.
  double width;
  // The same width, for times.
  double seconds;

  // A number for a number, and an instant for a date tag or RFC 3339 text. Otherwise nothing.
  std::optional<Scalar> floor(const Scalar& value) const;
};

// What `aggregate` was asked for. A plain count is one with no keys and one metric.
struct Aggregation {
  struct GroupKey {
    std::string name;
    size_t field;
    std::optional<Bucket> bucket;
  };

  struct SortKey {
    // Counts the keys, and then the metrics.
    size_t column;
    bool descending;
  };

  FieldSet fields;
  std::vector<GroupKey> keys;
  std::vector<Metric> metrics;
  std::vector<SortKey> orderBy;
  uint64_t limit = UINT64_MAX;
  uint64_t maxGroups = UINT64_MAX;
  bool missingAsNull = false;

  // Whether the number of records in each group is all that is needed.
  bool countsOnly() const {
    return std::ranges::all_of(
        metrics, [](const Metric& metric) { return metric.measure == Metric::Measure::Records; });
  }
};

}  // namespace cborseek
