#pragma once

#include <unordered_set>

#include "query/sinks/metrics.hpp"

namespace cborseek {

// Counts the different values that are not null, exactly. An array stands for its elements.
class DistinctColumn final : public MetricColumn {
 public:
  explicit DistinctColumn(const Metric& metric) : metric_(metric) {}

  void addGroup() override { values_.emplace_back(); }
  void inherit(const MetricColumn& /*earlier*/, size_t /*earlierGroup*/) override {}
  bool settle() override { return true; }
  void add(size_t group, FieldReader& fields) override;
  void merge(size_t group, const MetricColumn& other, size_t otherGroup) override;
  void append(size_t group, Buffer& out) const override {
    appendHead(out, Kind::Unsigned, values_[group].size());
  }

 private:
  void keep(size_t group, const std::string& normalForm);

  const Metric& metric_;
  std::vector<std::unordered_set<std::string>> values_;
  uint64_t bytes_ = 0;
  Buffer normal_;
};

}  // namespace cborseek
