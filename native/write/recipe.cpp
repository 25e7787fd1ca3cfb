#include "write/recipe.hpp"

#include "write/observer.hpp"

namespace cborseek {
namespace {

// Sorted, so that a frame does not depend on the order in which they were named.
std::vector<std::string> pathsOf(const Recipe& recipe) {
  std::vector<std::string> paths = recipe.summarize.value_or(std::vector<std::string>());
  std::ranges::sort(paths);
  return paths;
}

// `from` is where the data begins, or the log to go on from.
template <class From>
void observeBlocks(IndexBuilder& builder, const Recipe& recipe, const From& from) {
  const std::vector<std::string> paths = pathsOf(recipe);
  if (recipe.index.stride != 0 && (!paths.empty() || recipe.checksums.value_or(false)))
    builder.observeWith(std::make_unique<BlockObserver>(paths, from));
}

}  // namespace

std::unique_ptr<IndexBuilder> startBuilder(const Recipe& recipe, uint64_t begin) {
  auto builder = std::make_unique<IndexBuilder>(recipe.index, begin);
  observeBlocks(*builder, recipe, begin);
  return builder;
}

std::unique_ptr<IndexBuilder> resumeBuilder(const Recipe& recipe, const Snapshot& log) {
  auto builder =
      std::make_unique<IndexBuilder>(recipe.index, log.items().copy().positions, log.nodes(),
                                     log.definitions().copyDictionary(), log.data().end);
  observeBlocks(*builder, inherit(recipe, log), log);
  return builder;
}

Recipe recipeOf(const Snapshot& file) {
  Recipe recipe;
  recipe.index.kind = file.options().kind;
  if (file.indexed()) recipe.index.stride = file.nodes().stride();
  else if (!file.frame()) recipe.index.stride = 0;
  return inherit(recipe, file);
}

Recipe inherit(Recipe recipe, const Snapshot& file) {
  // Summaries go with the checksums that they need.
  if (!recipe.summarize && recipe.checksums.value_or(true))
    recipe.summarize = summarizedPaths(file);
  if (!recipe.checksums) recipe.checksums = hasChecksums(file);
  return recipe;
}

}  // namespace cborseek
