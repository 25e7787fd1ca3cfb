#include "seal/plan.hpp"

#include "summary/observer.hpp"

namespace cborseek {
namespace {

bool keepsBlocks(const IndexPlan& plan) {
  return plan.index.stride != 0 &&
         (plan.checksums.value_or(false) || (plan.summarize && !plan.summarize->empty()));
}

}  // namespace

std::unique_ptr<IndexBuilder> startBuilder(const IndexPlan& plan, uint64_t begin) {
  auto builder = std::make_unique<IndexBuilder>(plan.index, begin);
  if (keepsBlocks(plan)) builder->observeWith(std::make_unique<BlockObserver>(begin));
  return builder;
}

std::unique_ptr<IndexBuilder> resumeBuilder(const IndexPlan& plan, const Snapshot& log) {
  auto builder =
      std::make_unique<IndexBuilder>(plan.index, log.items().copy().positions, log.nodes(),
                                     log.definitions().copyDictionary(), log.data().end);
  if (keepsBlocks(inherit(plan, log))) builder->observeWith(std::make_unique<BlockObserver>(log));
  return builder;
}

IndexPlan planOf(const Snapshot& file) {
  IndexPlan plan;
  plan.index.kind = file.options().kind;
  if (file.indexed()) plan.index.stride = file.nodes().stride();
  else if (!file.frame()) plan.index.stride = 0;
  return inherit(plan, file);
}

IndexPlan inherit(IndexPlan plan, const Snapshot& file) {
  if (!plan.checksums) plan.checksums = hasChecksums(file);
  return plan;
}

}  // namespace cborseek
