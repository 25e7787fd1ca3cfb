#pragma once

#include "query/estimate.hpp"

namespace cborseek {

// Puts one test of a field's values, `In` or an operator after it, to ranges and Bloom filters.
class RangeTest {
 public:
  // `test` must outlive it.
  explicit RangeTest(const Condition& test);

  // Asks for the memory that `estimate` will need.
  void prepare(std::span<const BloomLine> filter) const {
    if (probes_.size() == 1 && !filter.empty())
      prefetch(&filter[probes_[0].lineAmong(filter.size())]);
  }

  // For an entry of the form `Ranges`. `most` may exceed `present`, the records with the field.
  Estimate estimate(const FieldSummary& summary, const FieldSummary::Entry& entry,
                    uint32_t present) const {
    const std::span<const BloomLine> filter = summary.filter(entry);
    const auto passes = [&](const BloomProbe& probe) {
      return probe.isIn(filter[probe.lineAmong(filter.size())]);
    };
    const bool filteredOut =
        !probes_.empty() && !filter.empty() && std::ranges::none_of(probes_, passes);
    // Most blocks end here in a search for an id, having cost one cache line.
    if (filteredOut && onlyProbes_) return {0, 0};
    return estimateAll(summary.ranges(entry), entry.singles, present, filteredOut);
  }

 private:
  Estimate estimateAll(std::span<const FieldSummary::Range> ranges, bool singles, uint32_t present,
                       bool filteredOut) const;

  const Condition& test_;
  // For the operands of `In` that a filter would have.
  std::vector<BloomProbe> probes_;
  // Whether that is all of them.
  bool onlyProbes_ = false;
};

}  // namespace cborseek
