#include "write/recipe.hpp"

#include "write/observer.hpp"

namespace cborseek {
namespace {

// Sorted, so that a frame does not depend on the order in which they were named.
std::vector<std::string> pathsOf(const IndexPlan& plan) {
  std::vector<std::string> paths = plan.summarize.value_or(std::vector<std::string>());
  std::ranges::sort(paths);
  return paths;
}

// `from` is where the data begins, or the log to go on from.
template <class From>
void observeBlocks(IndexBuilder& builder, const IndexPlan& plan, const From& from) {
  const std::vector<std::string> paths = pathsOf(plan);
  if (plan.index.stride != 0 && (!paths.empty() || plan.checksums.value_or(false)))
    builder.observeWith(std::make_unique<BlockObserver>(paths, from));
}

}  // namespace

std::unique_ptr<IndexBuilder> startBuilder(const IndexPlan& plan, uint64_t begin) {
  auto builder = std::make_unique<IndexBuilder>(plan.index, begin);
  observeBlocks(*builder, plan, begin);
  return builder;
}

std::unique_ptr<IndexBuilder> resumeBuilder(const IndexPlan& plan, const Snapshot& log) {
  auto builder =
      std::make_unique<IndexBuilder>(plan.index, log.items().copy().positions, log.nodes(),
                                     log.definitions().copyDictionary(), log.data().end);
  observeBlocks(*builder, inherit(plan, log), log);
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
  // Summaries go with the checksums that they need.
  if (!plan.summarize && plan.checksums.value_or(true)) plan.summarize = summarizedPaths(file);
  if (!plan.checksums) plan.checksums = hasChecksums(file);
  return plan;
}

}  // namespace cborseek
