#include "query/plan.hpp"

namespace cborseek {

Plan planScan(const RecordList& /*records*/, const Filter& filter, Span range, bool exact,
              Groups* groups) {
  if (!filter.matchesAll()) return {{range, Verdict::Maybe}};
  if (!exact || groups == nullptr || !groups->aggregation().isPlainCount())
    return {{range, Verdict::All}};
  groups->addCount({}, range.size());
  return {{range, Verdict::Counted}};
}

bool plansQuickly(const RecordList& /*records*/) { return true; }

}  // namespace cborseek
