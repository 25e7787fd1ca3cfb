#pragma once

#include "query/groups/metrics.hpp"

namespace cborseek {

// Rounds numbers and times down to a multiple of a width.
class Bucket {
 public:
  // `width` is in the numbers' own unit, or 0 if numbers are times too. `seconds` is for times.
  // `times` must outlive it.
  Bucket(double width, double seconds, const TimeRules& times);

  // A number for a number, and an instant for a time. Otherwise nothing.
  std::optional<Scalar> floor(const Scalar& value) const;
  Instant floor(Instant time) const;
  // Whether all that lies between two values of a family is in one bucket.
  bool spans(const Scalar& least, const Scalar& most) const;

 private:
  std::optional<Scalar> floorNumber(Scalar number) const;

  double width_;
  // The width as it is written: a whole number over a power of ten.
  double numerator_;
  double denominator_ = 1;
  double seconds_;
  const TimeRules* times_;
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
  const TimeRules* times = nullptr;
  std::vector<GroupKey> keys;
  std::vector<Metric> metrics;
  std::vector<SortKey> orderBy;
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
