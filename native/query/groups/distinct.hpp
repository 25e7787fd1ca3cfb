#pragma once

#include "query/groups/metrics.hpp"

namespace cborseek {

// Counts the different values that are not null, exactly. An array stands for its elements. The
// values are partitioned by their own hash, so that threads share even the work of one group.
class DistinctColumn final : public MetricColumn {
 public:
  DistinctColumn(const Metric& metric, Pass::Values& all) : metric_(metric), all_(all) {}

  void resize(size_t groups) override { counts_.resize(groups); }
  void add(Vectors& matches, std::span<const uint32_t> groups, const KeyStore& keys) override;
  size_t held() const override { return recent_.size(); }
  void handIn() override;
  void merge(std::span<const uint32_t> groups, const MetricColumn& other,
             std::span<const uint32_t> theirs) override;
  Scalar figureOf(size_t group, Buffer& /*storage*/) const override {
    return Scalar::integer(counts_[group]);
  }

 private:
  const Metric& metric_;
  Pass::Values& all_;
  // By group: how many of its values this column was the first to hand in.
  std::vector<uint64_t> counts_;
  // Those that it has not handed in yet, and the group of each.
  KeyTable recent_;
  std::vector<uint32_t> groupOf_;

  // Of one batch.
  KeyStore values_;
  std::vector<uint32_t> owners_;
  std::vector<HashedKey> hashed_;
  std::vector<uint32_t> numbers_;
};

}  // namespace cborseek
