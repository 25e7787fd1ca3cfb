#pragma once

#include "query/groups/metrics.hpp"

namespace cborseek {

// Counts the different values that are not null, exactly. An array stands for its elements. The
// values are partitioned by their own hash, so that threads share even the work of one group.
class DistinctColumn final : public MetricColumn {
 public:
  DistinctColumn(const Metric& metric, DistinctValues& all) : metric_(metric), all_(all) {}

  void add(Vectors& matches, std::span<const uint32_t> groups) override;
  size_t held() const override { return recent_.size(); }
  void handIn(std::span<const GroupId> ids) override;
  bool settle(size_t partition) override;
  Scalar figureOf(size_t group, Buffer& /*storage*/) const override {
    return Scalar::integer(group < counts_.size() ? counts_[group] : 0);
  }

 private:
  const Metric& metric_;
  DistinctValues& all_;
  // The values not yet passed to `handIn`, each preceded by the number of its group.
  KeyStore recent_;
  // The count for each group, once the column is settled.
  std::vector<uint32_t> counts_;
};

}  // namespace cborseek
