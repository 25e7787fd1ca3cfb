#include "write/recipe.hpp"

#include "index/summary/packing.hpp"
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

// Carries a log's revisions into its checkpoint and its frame.
class RevisionKeeper final : public ItemObserver {
 public:
  explicit RevisionKeeper(std::span<const EarlierSize> revisions)
      : packed_(packRevisions(revisions)) {}

  void observe(Resolver& /*resolver*/, Span /*item*/) override {}
  void describe(std::vector<Extension>& extensions) const override {
    Buffer hashed = packed_;
    appendOwnHash(hashed);
    extensions.push_back(kRevisionsExtension.with(std::move(hashed)));
  }
  void describeSettled(std::vector<SettledExtension>& extensions) const override {
    extensions.push_back(
        {std::string(kRevisionsExtension.name), kRevisionsExtension.version, packed_.view()});
  }

 private:
  Buffer packed_;
};

void keepRevisions(IndexBuilder& builder, const Recipe& recipe) {
  if (keepsSums(recipe) && !recipe.revisions.empty())
    builder.observeWith(std::make_unique<RevisionKeeper>(recipe.revisions));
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
  if (keepsBlocks(kept))
    builder->observeWith(std::make_unique<BlockObserver>(pathsOf(kept), log, indexed.end));
  keepRevisions(*builder, kept);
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

Recipe continuing(const Recipe& recipe, const Snapshot& log) {
  Recipe kept = inherit(recipe, log);
  kept.revisions = revisionsOf(log);
  return kept;
}

}  // namespace cborseek
