#pragma once

#include <mutex>

#include "query/sink.hpp"
#include "query/sinks/groups.hpp"

namespace cborseek {

// Gives a row for each group of the matches, sorted by `orderBy` and then by the keys. A count is
// the one group of an aggregation with no keys.
class GroupSink final : public Sink {
 public:
  // `aggregation` must outlive the sink.
  explicit GroupSink(const Aggregation& aggregation)
      : aggregation_(aggregation), groups_(aggregation) {}

  const FieldSet& fields() const override { return aggregation_.fields; }
  bool counts() const override { return aggregation_.countsOnly(); }
  std::unique_ptr<Intake> intake() override;
  Rows finish() override;
  size_t held() const override;
  bool wantsAnotherPass() const override { return unfinished_; }

 private:
  class GroupIntake;

  Groups newGroups() const { return Groups(aggregation_, earlier_.get()); }

  const Aggregation& aggregation_;
  std::mutex mutex_;
  Groups groups_;
  // Of the pass before, for exact quantiles that had no room for their numbers.
  std::unique_ptr<Groups> earlier_;
  int passes_ = 0;
  bool unfinished_ = false;
};

}  // namespace cborseek
