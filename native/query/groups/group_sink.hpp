#pragma once

#include "query/groups/groups.hpp"
#include "query/order/ranking.hpp"
#include "query/sink.hpp"

namespace cborseek {

// Gives a row for each group of the matches, sorted by `orderBy` and then by the keys. A count is
// the one group of an aggregation with no keys.
class GroupSink final : public Sink {
 public:
  explicit GroupSink(Aggregation aggregation);

  const FieldSet& fields() const override { return aggregation_.fields; }
  bool counts() const override { return aggregation_.countsOnly(); }
  Appetite appetite() const override { return Appetite::Cells; }
  std::unique_ptr<Intake> intake() override;
  bool endPass(const Workers& workers) override;
  Round nextRows() override;
  size_t held() const override;

 private:
  class GroupIntake;

  // What one pass over the records gathers.
  struct Gathered {
    Pass pass;
    Partitions<Groups> groups;
    std::atomic<uint64_t> count = 0;
  };

  void startPass();
  void fill(Aggregation::Window window);
  std::unique_ptr<Groups> newGroups() const;
  void appendRow(const Groups& groups, size_t group, Buffer& out);

  const Aggregation aggregation_;
  std::unique_ptr<Gathered> gathered_;
  // The previous pass's results, for exact quantiles that had no room for their numbers.
  std::unique_ptr<Gathered> earlier_;
  int passes_ = 0;
  bool isRanked_ = false;
  std::mutex mutex_;
  Ranking ranking_;
  Buffer storage_;
};

}  // namespace cborseek
