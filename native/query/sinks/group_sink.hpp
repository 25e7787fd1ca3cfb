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
  explicit GroupSink(const Aggregation& aggregation) : groups_(aggregation) {}

  const FieldSet& fields() const override { return groups_.aggregation().fields; }
  bool counts() const override { return groups_.aggregation().countsOnly(); }
  std::unique_ptr<Intake> intake() override;
  Rows finish() override;
  size_t held() const override { return groups_.size(); }

 private:
  class GroupIntake;

  std::mutex mutex_;
  Groups groups_;
};

}  // namespace cborseek
