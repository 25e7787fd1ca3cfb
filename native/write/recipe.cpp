#include "write/recipe.hpp"

#include "write/observer.hpp"

namespace cborseek {
namespace {

// Sorted, so that a frame does not depend on the order in which they were named.
Summarized pathsOf(const Recipe& recipe) {
  const std::vector<std::string> none;
  Summarized paths{recipe.summarize.value_or(none), recipe.words.value_or(none)};
  std::ranges::sort(paths.fields);
  std::ranges::sort(paths.words);
  return paths;
}

bool keepsSums(const Recipe& recipe) { return recipe.checksums && recipe.index.stride != 0; }

bool keepsBlocks(const Recipe& recipe) {
  const Summarized paths = pathsOf(recipe);
  return keepsSums(recipe) && !(paths.fields.empty() && paths.words.empty());
}

// The sums of whole pages are carried over unread, so they still tell of any damage there.
PageSummer resumeSums(const Snapshot& log, uint64_t end) {
  const PageSums* sums = log.pageSums();
  const bool fit = sums != nullptr && sums->data().begin == log.data().begin;
  const auto whole = fit ? sums->wholePages() : std::nullopt;
  PageSummer summer(log.data().begin, whole.value_or(std::vector<PageSum>()));
  Rereader in(log);
  summer.add(in.reader(), end);
  return summer;
}

}  // namespace

std::unique_ptr<IndexBuilder> startBuilder(const Recipe& recipe, uint64_t begin) {
  auto builder = std::make_unique<IndexBuilder>(recipe.index, begin);
  if (keepsSums(recipe)) builder->sumWith(PageSummer(begin));
  if (keepsBlocks(recipe))
    builder->observeWith(std::make_unique<BlockObserver>(pathsOf(recipe), begin));
  return builder;
}

std::unique_ptr<IndexBuilder> resumeBuilder(const Recipe& recipe, const Snapshot& log) {
  Items::Extent indexed = log.items().copy();
  NodeList nodes = log.checkpoint() != nullptr ? log.checkpoint()->nodes() : NodeList();
  for (size_t number = 0; number < log.nodes().size(); ++number) nodes.add(log.nodes()[number]);
  auto builder =
      std::make_unique<IndexBuilder>(recipe.index, std::move(indexed.positions), std::move(nodes),
                                     log.definitions().copyDictionary(), indexed.end);
  const Recipe kept = inherit(recipe, log);
  if (keepsSums(kept)) builder->sumWith(resumeSums(log, indexed.end));
  if (keepsBlocks(kept))
    builder->observeWith(std::make_unique<BlockObserver>(pathsOf(kept), log, indexed.end));
  return builder;
}

Recipe recipeOf(const Snapshot& file) {
  Recipe recipe;
  recipe.index.kind = file.options().kind;
  if (file.indexed()) recipe.index.stride = file.nodes().stride();
  else if (!file.frame() && file.checkpoint() == nullptr) recipe.index.stride = 0;
  recipe.checksums = file.pageSums() != nullptr || hasBlocks(file);
  return inherit(recipe, file);
}

Recipe inherit(Recipe recipe, const Snapshot& file) {
  // Summaries go with the checksums that they need.
  if (!recipe.summarize && recipe.checksums) recipe.summarize = summarizedPaths(file);
  if (!recipe.words && recipe.checksums) recipe.words = wordPaths(file);
  return recipe;
}

}  // namespace cborseek
