#include "write/recipe.hpp"

#include "read/legacy/summaries.hpp"

namespace cborseek {
namespace {

// Sorted, so that a frame does not depend on the order in which paths were named.
Coverage coverageIn(const Recipe& recipe) {
  const std::vector<std::string> none;
  Coverage coverage{recipe.summarize != none, recipe.summarize.value_or(none),
                    recipe.words.value_or(none)};
  std::ranges::sort(coverage.fields);
  std::ranges::sort(coverage.words);
  return coverage;
}

bool keepsSums(const Recipe& recipe) { return recipe.checksums && recipe.index.stride != 0; }

// Null if the recipe has no room for stripes.
std::unique_ptr<StripeWriter> stripesFor(const Recipe& recipe, uint64_t begin) {
  if (!keepsSums(recipe) || recipe.index.kind != FileKind::Sequence) return nullptr;
  return std::make_unique<StripeWriter>(coverageIn(recipe), recipe.home, begin);
}

void keepRevisions(IndexBuilder& builder, const Recipe& recipe) {
  if (keepsSums(recipe)) builder.keepRevisions(packRevisions(recipe.revisions));
}

// The sums of whole pages are carried over unread, so they still tell of any damage there.
PageSummer resumeSums(const Snapshot& log, uint64_t end) {
  const PageSums* sums = log.pageSums();
  const bool fit = sums != nullptr && sums->data().begin == log.data().begin;
  const auto whole = fit ? sums->wholePages() : std::nullopt;
  PageSummer summer(log.data().begin, whole.value_or(std::vector<PageSum>()));
  const StableSource stable(log.source(), StableSource::kScan);
  Reader in(stable, log.data().end);
  summer.add(in, end);
  return summer;
}

}  // namespace

std::unique_ptr<IndexBuilder> startBuilder(const Recipe& recipe, uint64_t begin) {
  auto builder = std::make_unique<IndexBuilder>(recipe.index, begin);
  if (keepsSums(recipe)) builder->sumWith(PageSummer(begin));
  builder->describeWith(stripesFor(recipe, begin));
  keepRevisions(*builder, recipe);
  return builder;
}

std::unique_ptr<IndexBuilder> resumeBuilder(const Recipe& recipe, const Snapshot& log) {
  Items::Extent indexed = log.items().copy();
  NodeList nodes = log.checkpoint() != nullptr ? log.checkpoint()->nodes() : NodeList();
  for (size_t number = 0; number < log.nodes().size(); ++number) nodes.add(log.nodes()[number]);
  auto builder =
      std::make_unique<IndexBuilder>(recipe.index, std::move(indexed.positions), std::move(nodes),
                                     log.definitions().copyDictionary(), indexed.end);
  const Recipe kept = continuing(recipe, log);
  if (keepsSums(kept)) builder->sumWith(resumeSums(log, indexed.end));
  builder->describeWith(stripesFor(kept, log.data().begin));
  if (StripeWriter* stripes = builder->stripes()) stripes->resume(log, indexed.end);
  keepRevisions(*builder, kept);
  return builder;
}

Recipe recipeOf(const Snapshot& file) {
  Recipe recipe;
  recipe.index.kind = file.options().kind;
  if (file.indexed()) recipe.index.stride = file.nodes().stride();
  else if (!file.frame() && file.checkpoint() == nullptr) recipe.index.stride = 0;
  recipe.checksums = file.pageSums() != nullptr || legacy::hasBlocks(file);
  recipe.home.neighbour = file.options().path;
  return inherit(recipe, file);
}

Recipe inherit(Recipe recipe, const Snapshot& file) {
  // Stripes go with the checksums that they need.
  if (!recipe.checksums) return recipe;
  Coverage stored = coverageOf(file);
  if (!recipe.summarize && (!stored.isAutomatic || !stored.fields.empty()))
    recipe.summarize = std::move(stored.fields);
  if (!recipe.words) recipe.words = std::move(stored.words);
  return recipe;
}

Recipe continuing(const Recipe& recipe, const Snapshot& log) {
  Recipe kept = inherit(recipe, log);
  kept.revisions = revisionsOf(log);
  return kept;
}

}  // namespace cborseek
