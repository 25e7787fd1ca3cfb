#pragma once

#include "query/estimate.hpp"

namespace cborseek {

// Evaluates one test of a field's values, `In` or a later operator, against ranges and Bloom
// filters.
class RangeTest {
 public:
  // `test` must outlive this object.
  explicit RangeTest(const Condition& test);

  // The probes for the operands of `In` that a Bloom filter would hold, sorted by hash.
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
  // Whether every operand has a probe.
  bool onlyProbes_ = false;
};

}  // namespace cborseek
