#pragma once

#include "query/run/request.hpp"

namespace cborseek {

// One run of a query over one list of records after another, as over the segments of a dataset.
// One thread at a time may use it, but any may cancel it.
class Execution {
 public:
  explicit Execution(ByteView request);

  // Moves on to the records of `range` in another list.
  void start(RecordList records, Span range);
  // Whether the event loop can wait for all the steps of this list.
  bool isSmall() { return !scan_ || scan_->isSmall(groups()); }
  // The plan for this list, whose records it counts.
  const Plan& explain();

  // Reads on. An aggregate reads the whole list and gives no rows. An error waits for the next step
  // if rows came before it.
  Rows step(Progress& progress);
  bool listDone() const { return !scan_ && !failure_; }
  bool limitReached() const { return left_ == 0; }

  // Of an aggregate.
  size_t groupCount() const { return groups_ ? groups_->size() : 0; }
  Rows groupRows() const;

  void cancel() { cancelled_.store(true, std::memory_order_relaxed); }

 private:
  Groups* groups() { return groups_ ? &*groups_ : nullptr; }

  const Request request_;
  std::atomic<bool> cancelled_ = false;
  uint64_t left_;
  std::optional<Groups> groups_;
  // Dropped once it is done, and the file with it.
  std::optional<Scan> scan_;
  std::exception_ptr failure_;
};

}  // namespace cborseek
