#include "query/prune.hpp"

#include "query/estimate.hpp"

namespace cborseek {
namespace {

// The numbers of the blocks that have any of these records.
Span blocksOf(std::span<const Block> blocks, Span range) {
  const auto countWhile = [&](auto holds) {
    return static_cast<uint64_t>(std::ranges::partition_point(blocks, holds) - blocks.begin());
  };
  return {countWhile([&](const Block& block) { return block.items.end <= range.begin; }),
          countWhile([&](const Block& block) { return block.items.begin < range.end; })};
}

std::vector<Stretch> pruneBlocks(Summaries& summaries, Span numbers, const Filter& filter,
                                 Span range, Counter* counter) {
  const std::span<const Block> blocks = summaries.blocks();
  const std::vector<Estimate> estimates = estimate(filter, summaries, numbers);
  std::vector<Stretch> stretches;
  for (uint64_t number = numbers.begin; number < numbers.end; ++number) {
    const Span whole = blocks[number].items;
    const Span wanted{std::max(whole.begin, range.begin), std::min(whole.end, range.end)};
    const auto [least, most] = estimates[number - numbers.begin];
    const bool all = least == whole.size();
    Verdict verdict = most == 0 ? Verdict::None : all ? Verdict::All : Verdict::Maybe;

    const bool countIsKnown = all || (least == most && wanted.size() == whole.size());
    if (counter != nullptr && most != 0 && countIsKnown &&
        counter->addInBlock(number, all ? wanted.size() : least))
      verdict = Verdict::Counted;

    if (stretches.empty() || stretches.back().verdict != verdict)
      stretches.push_back({wanted, verdict, 0});
    stretches.back().positions.end = wanted.end;
    ++stretches.back().blocks;
  }
  // The last records of a live log are in no block yet.
  if (const uint64_t rest = std::max(blocks.back().items.end, range.begin); rest < range.end)
    stretches.push_back({{rest, range.end}, filter.matchesAll() ? Verdict::All : Verdict::Maybe});
  return stretches;
}

// About how many comparisons a condition costs for each block.
uint64_t weightOf(const Condition& condition) {
  uint64_t weight = 1 + condition.operands.size();
  for (const Condition& child : condition.children) weight += weightOf(child);
  return weight;
}

}  // namespace

Summaries* summariesOf(const Part& part) {
  const bool usable =
      !part.array && part.structuralTags.empty() && Summaries::areIn(*part.snapshot);
  return usable ? &Summaries::of(*part.snapshot) : nullptr;
}

std::vector<Stretch> prune(Summaries* summaries, const Filter& filter, Span range, bool exact,
                           Counter* counter) {
  const bool summarized = summaries != nullptr && !summaries->blocks().empty();
  const Span numbers = summarized ? blocksOf(summaries->blocks(), range) : Span();
  const uint64_t blocks = std::max<uint64_t>(numbers.size(), 1);
  if (filter.matchesAll()) {
    if (exact && counter != nullptr && counter->addAny(range.size()))
      return {{range, Verdict::Counted, blocks}};
    if (counter == nullptr || !summarized) return {{range, Verdict::All, blocks}};
  }
  if (!summarized) return {{range, Verdict::Maybe}};
  return pruneBlocks(*summaries, numbers, filter, range, counter);
}

bool prunesQuickly(const Part& part, const Filter& filter, const FieldSet* counted) {
  // Either is about a millisecond's work.
  constexpr uint64_t kQuickLoadBytes = uint64_t{256} << 10;
  constexpr uint64_t kQuickComparisons = 200'000;
  Summaries* summaries = summariesOf(part);
  if (summaries == nullptr) return true;

  uint64_t unloaded = summaries->unloadedBytes({});
  const auto need = [&](const FieldSet& fields) {
    for (size_t field = 0; field < fields.size(); ++field)
      unloaded += summaries->unloadedBytes(summaries->sourceOf(fields, field).value_or(""));
  };
  need(filter.fields);
  if (counted != nullptr) need(*counted);

  constexpr uint64_t kGroupingWeight = 16;
  const bool grouped = counted != nullptr && counted->size() != 0;
  const uint64_t weight = weightOf(filter.root) + (grouped ? kGroupingWeight : 0);
  return unloaded <= kQuickLoadBytes && summaries->blocks().size() * weight <= kQuickComparisons;
}

}  // namespace cborseek
