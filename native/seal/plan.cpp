#include "seal/plan.hpp"

namespace cborseek {

std::unique_ptr<IndexBuilder> startBuilder(const IndexPlan& plan, uint64_t begin) {
  return std::make_unique<IndexBuilder>(plan.index, begin);
}

std::unique_ptr<IndexBuilder> resumeBuilder(const IndexPlan& plan, const Snapshot& log) {
  return std::make_unique<IndexBuilder>(plan.index, log.items().copy().positions, log.nodes(),
                                        log.definitions().copyDictionary(), log.data().end);
}

IndexPlan planOf(const Snapshot& file) {
  IndexPlan plan;
  plan.index.kind = file.options().kind;
  if (file.indexed()) plan.index.stride = file.nodes().stride();
  else if (!file.frame()) plan.index.stride = 0;
  return plan;
}

}  // namespace cborseek
