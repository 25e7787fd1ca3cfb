#include "query/run/execution.hpp"

#include "query/sinks/aggregate.hpp"

namespace cborseek {

Execution::Execution(ByteView request) : request_(request), left_(request_.limit) {
  if (request_.aggregation) groups_.emplace(*request_.aggregation);
}

void Execution::start(RecordList records, Span range) {
  scan_.emplace(std::move(records), request_.filter, range, request_.options, cancelled_);
}

const Plan& Execution::explain() {
  Progress unwatched;
  return scan_->plan(groups(), unwatched, true);
}

Rows Execution::step(Progress& progress) {
  if (failure_) std::rethrow_exception(failure_);
  if (!scan_) return {};
  RowRound round;
  if (!limitReached()) {
    scan_->plan(groups(), progress);
    if (groups_) collectGroups(*scan_, *groups_, progress);
    else round = collectRows(*scan_, request_.selection, left_, progress);
  }
  left_ -= round.rows.size();
  failure_ = round.failure;
  if (limitReached() || scan_->done()) scan_.reset();
  return std::move(round.rows);
}

Rows Execution::groupRows() const { return cborseek::groupRows(*groups_); }

}  // namespace cborseek
