#pragma once

#include "query/estimate.hpp"

namespace cborseek {

// Puts one test of a field's values, `In` or an operator after it, to ranges and Bloom filters.
class RangeTest {
 public:
  // `test` must outlive it.
  explicit RangeTest(const Condition& test);

  // In the order of their hashes, for the operands of `In` that a filter would have.
  std::span<const BloomProbe> probes() const { return probes_; }

  // For an entry of the form `Ranges`. `most` may exceed `present`, the records with the field.
  Estimate estimate(const FieldSummary& summary, const FieldSummary::Entry& entry, uint32_t present,
                    bool filteredOut) const {
    // Most blocks end here in a search for an id.
    if (filteredOut && onlyProbes_) return {0, 0};
    return estimateAll(summary.ranges(entry), entry.singles, present, filteredOut);
  }

 private:
  Estimate estimateAll(std::span<const FieldSummary::Range> ranges, bool singles, uint32_t present,
                       bool filteredOut) const;

  const Condition& test_;
  std::vector<BloomProbe> probes_;
  // Whether every operand has one.
  bool onlyProbes_ = false;
};

}  // namespace cborseek
