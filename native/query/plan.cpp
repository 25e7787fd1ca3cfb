#include "query/plan.hpp"

#include "query/sinks/block_counter.hpp"
#include "query/estimate.hpp"

namespace cborseek {
namespace {

// Summaries describe a log's items, as paths find them when no tag is seen through.
bool isSummarized(const RecordList& records) {
  return !records.array && records.structuralTags.empty() && Summaries::areIn(*records.snapshot);
}

// The numbers of the blocks that have any of these records.
Span blocksOf(std::span<const Block> blocks, Span range) {
  const auto countWhile = [&](auto holds) {
    return static_cast<uint64_t>(std::ranges::partition_point(blocks, holds) - blocks.begin());
  };
  return {countWhile([&](const Block& block) { return block.items.end <= range.begin; }),
          countWhile([&](const Block& block) { return block.items.begin < range.end; })};
}

Verdict verdictOnAll(const Filter& filter, Span range, bool exact, Groups* groups) {
  if (!filter.matchesAll()) return Verdict::Maybe;
  if (!exact || groups == nullptr || !groups->aggregation().isPlainCount()) return Verdict::All;
  groups->addCount({}, range.size());
  return Verdict::Counted;
}

Plan planBlocks(Summaries& summaries, Span numbers, const Filter& filter, Span range,
                Groups* groups) {
  const std::span<const Block> blocks = summaries.blocks();
  const std::vector<Estimate> estimates = estimate(filter, summaries, numbers);
  std::optional<BlockCounter> counter;
  if (groups != nullptr && groups->aggregation().countsOnly()) counter.emplace(*groups, summaries);

  Plan plan;
  for (uint64_t number = numbers.begin; number < numbers.end; ++number) {
    const Span whole = blocks[number].items;
    const Span wanted{std::max(whole.begin, range.begin), std::min(whole.end, range.end)};
    const auto [least, most] = estimates[number - numbers.begin];
    const bool all = least == whole.size();
    Verdict verdict = most == 0 ? Verdict::None : all ? Verdict::All : Verdict::Maybe;

    const bool countIsKnown = all || (least == most && wanted.size() == whole.size());
    if (counter && most != 0 && countIsKnown && counter->add(number, all ? wanted.size() : least))
      verdict = Verdict::Counted;

    if (plan.empty() || plan.back().verdict != verdict) plan.push_back({wanted, verdict, 0});
    plan.back().positions.end = wanted.end;
    ++plan.back().blocks;
  }
  if (counter) counter->finish();
  return plan;
}

// About how many comparisons a condition costs for each block.
uint64_t weightOf(const Condition& condition) {
  uint64_t weight = 1 + condition.operands.size();
  for (const Condition& child : condition.children) weight += weightOf(child);
  return weight;
}

}  // namespace

Plan planScan(const RecordList& records, const Filter& filter, Span range, bool exact,
              Groups* groups) {
  if (!isSummarized(records) || Summaries::of(*records.snapshot).blocks().empty())
    return {{range, verdictOnAll(filter, range, exact, groups)}};

  Summaries& summaries = Summaries::of(*records.snapshot);
  const Span numbers = blocksOf(summaries.blocks(), range);
  if (filter.matchesAll() && (groups == nullptr || groups->aggregation().keys.empty()))
    return {{range, verdictOnAll(filter, range, exact, groups), numbers.size()}};
  return planBlocks(summaries, numbers, filter, range, groups);
}

bool plansQuickly(const RecordList& records, const Filter& filter, const Groups* groups) {
  // Either is about a millisecond's work.
  constexpr uint64_t kQuickLoadBytes = uint64_t{256} << 10;
  constexpr uint64_t kQuickComparisons = 200'000;
  if (!isSummarized(records)) return true;

  Summaries& summaries = Summaries::of(*records.snapshot);
  uint64_t unloaded = summaries.unloadedBytes({});
  const auto need = [&](const FieldSet& fields) {
    for (size_t field = 0; field < fields.size(); ++field)
      unloaded += summaries.unloadedBytes(fields.path(field));
  };
  need(filter.fields);
  if (groups != nullptr) need(groups->aggregation().fields);

  constexpr uint64_t kGroupingWeight = 16;
  const bool grouped = groups != nullptr && !groups->aggregation().keys.empty();
  const uint64_t weight = weightOf(filter.root) + (grouped ? kGroupingWeight : 0);
  return unloaded <= kQuickLoadBytes && summaries.blocks().size() * weight <= kQuickComparisons;
}

}  // namespace cborseek
