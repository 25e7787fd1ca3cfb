#pragma once

#include "query/groups/bucket.hpp"
#include "query/groups/metrics.hpp"

namespace cborseek {

// What `aggregate` was asked for. A plain count is one with no keys and one metric.
struct Aggregation {
  struct GroupKey {
    std::string name;
    size_t field;
    std::optional<Bucket> bucket;
    // Whether text is grouped by its pattern, in which each word that has a digit is `#`.
    bool isPattern = false;
  };

  struct SortKey {
    // Counts the keys, and then the metrics.
    size_t column;
    bool descending;
  };

  // The times that a histogram shows, if they are not just those of its records.
  struct Window {
    std::optional<Instant> since;
    std::optional<Instant> until;
  };

  FieldSet fields;
  std::vector<GroupKey> keys{};
  std::vector<Metric> metrics{};
  std::vector<SortKey> orderBy{};
  // If it is set, the one key is a time, and a bucket with no records gets a group too.
  std::optional<Window> filled{};
  uint64_t limit = UINT64_MAX;
  uint64_t maxGroups = UINT64_MAX;
  // The numbers that exact quantiles may keep, beside a few for each group.
  int64_t mostKept = 0;
  bool missingAsNull = false;

  // Whether the number of records in each group is all that is needed.
  bool countsOnly() const {
    return std::ranges::all_of(
        metrics, [](const Metric& metric) { return metric.measure == Metric::Measure::Records; });
  }
};

}  // namespace cborseek
