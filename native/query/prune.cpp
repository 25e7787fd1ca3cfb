#include "query/prune.hpp"

#include "query/strays.hpp"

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

// Judges the blocks that have some records of a range.
class Pruner {
 public:
  Pruner(Summaries& summaries, const Filter& filter, Span range, const Needs& needs)
      : summaries_(summaries),
        filter_(filter),
        range_(range),
        needs_(needs),
        numbers_(blocksOf(summaries.blocks(), range)),
        estimates_(estimate(filter, summaries, numbers_)) {
    if (needs.isWatched) keepBlocksWithStrays(filter, summaries, numbers_, estimates_);
    if (needs.leaders) ruleOutFollowers(*needs.leaders, summaries, numbers_, range, estimates_);
  }

  std::vector<Stretch> run(bool usesColumns) && {
    const std::span<const StripeHead> stripes = summaries_.stripes();
    if (stripes.empty()) add(judge(numbers_));
    for (size_t stripe = 0; stripe < stripes.size(); ++stripe) {
      const size_t first = summaries_.firstBlockOf(stripe);
      const Span whole{first, first + stripes[stripe].blocks.size()};
      const Span numbers{std::max(whole.begin, numbers_.begin), std::min(whole.end, numbers_.end)};
      if (numbers.begin >= numbers.end || countStripe(stripe, numbers)) continue;
      std::vector<Stretch> judged = judge(numbers);
      if (usesColumns) route(stripe, judged);
      add(judged);
    }
    // The last records may be in no block.
    const Span rest{std::max(summaries_.blocks().back().items.end, range_.begin), range_.end};
    if (rest.begin < rest.end)
      stretches_.push_back({rest, filter_.matchesAll() ? Verdict::All : Verdict::Maybe});
    return std::move(stretches_);
  }

 private:
  static void join(std::vector<Stretch>& stretches, const Stretch& next) {
    Stretch* last = stretches.empty() ? nullptr : &stretches.back();
    if (last == nullptr || last->verdict != next.verdict || last->route != next.route ||
        last->stripe != next.stripe)
      return stretches.push_back(next);
    last->positions.end = next.positions.end;
    last->blocks += next.blocks;
  }

  void add(const std::vector<Stretch>& more) {
    for (const Stretch& next : more) join(stretches_, next);
  }

  bool countStripe(size_t stripe, Span numbers) {
    const Span items = summaries_.stripes()[stripe].items();
    const bool isWhole = items.begin >= range_.begin && items.end <= range_.end &&
                         numbers.size() == summaries_.stripes()[stripe].blocks.size();
    if (!isWhole || !filter_.matchesAll() || needs_.counter == nullptr ||
        !needs_.counter->addStripe(stripe))
      return false;
    join(stretches_, {items, Verdict::Counted, numbers.size()});
    return true;
  }

  std::vector<Stretch> judge(Span numbers) {
    std::vector<Stretch> judged;
    for (uint64_t number = numbers.begin; number < numbers.end; ++number) {
      const Span whole = summaries_.blocks()[number].items;
      const Span wanted{std::max(whole.begin, range_.begin), std::min(whole.end, range_.end)};
      const auto [least, most] = estimates_[number - numbers_.begin];
      const bool all = least == whole.size();
      Verdict verdict = most == 0 ? Verdict::None : all ? Verdict::All : Verdict::Maybe;

      const bool countIsKnown = all || (least == most && wanted.size() == whole.size());
      if (needs_.counter != nullptr && most != 0 && countIsKnown &&
          needs_.counter->addInBlock(number, all ? wanted.size() : least))
        verdict = Verdict::Counted;
      join(judged, {wanted, verdict});
    }
    return judged;
  }

  // A column is loaded whole, which is not worth it for a few blocks.
  void route(size_t stripe, std::vector<Stretch>& judged) const {
    constexpr uint64_t kCostOfColumnByte = 4;
    uint64_t records = 0;
    for (const Stretch& stretch : judged)
      records += stretch.needsReading() ? stretch.positions.size() : 0;
    if (records == 0) return;
    const StripeHead& head = summaries_.stripes()[stripe];
    const ColumnUse use(head, filter_, needs_.cells);
    if (use.bytes() * kCostOfColumnByte > records * (head.bytes().size() / head.items().size()))
      return;
    for (Stretch& stretch : judged) {
      if (stretch.needsReading()) stretch.route = use.route(stretch.verdict == Verdict::Maybe);
      if (stretch.route != Route::Records) stretch.stripe = stripe;
    }
  }

  Summaries& summaries_;
  const Filter& filter_;
  const Span range_;
  const Needs& needs_;
  const Span numbers_;
  std::vector<Estimate> estimates_;
  std::vector<Stretch> stretches_;
};

// About how many comparisons a condition costs for each block.
uint64_t weightOf(const Condition& condition) {
  uint64_t weight = 1 + condition.operands.size();
  for (const Condition& child : condition.children) weight += weightOf(child);
  return weight;
}

}  // namespace

std::shared_ptr<Summaries> summariesOf(const Part& part) {
  return !part.array && part.structuralTags.empty() ? Summaries::of(*part.snapshot) : nullptr;
}

std::vector<Stretch> prune(const Part& part, Summaries* summaries, const Filter& filter, Span range,
                           bool exact, const Needs& needs) {
  const bool summarized = summaries != nullptr && !summaries->blocks().empty();
  if (filter.matchesAll()) {
    const uint64_t blocks =
        summarized ? std::max<uint64_t>(blocksOf(summaries->blocks(), range).size(), 1) : 1;
    if (exact && needs.counter != nullptr && needs.counter->addAny(range.size()))
      return {{range, Verdict::Counted, blocks}};
    if (!summarized || (needs.counter == nullptr && needs.cells == nullptr))
      return {{range, Verdict::All, blocks}};
  }
  if (!summarized) return {{range, Verdict::Maybe}};
  // A scan of a remote file must find all its bytes at hand, and a cell may send it to its record.
  return Pruner(*summaries, filter, range, needs).run(!part.snapshot->options().remote);
}

bool prunesQuickly(const Part& part, const Filter& filter, const FieldSet* counted) {
  // Each of these limits is about a millisecond's work.
  constexpr uint64_t kQuickLoadBytes = uint64_t{256} << 10;
  constexpr uint64_t kQuickComparisons = 200'000;
  if (Summaries::unloadedBytes(*part.snapshot) > kQuickLoadBytes) return false;
  const std::shared_ptr<Summaries> summaries = summariesOf(part);
  if (!summaries) return true;

  uint64_t unloaded = 0;
  const auto need = [&](const FieldSet& fields) {
    for (size_t field = 0; field < fields.size(); ++field)
      unloaded += summaries->unloadedBytes(fields, field);
  };
  need(filter.fields);
  if (counted != nullptr) need(*counted);

  constexpr uint64_t kGroupingWeight = 16;
  const bool grouped = counted != nullptr && counted->size() != 0;
  const uint64_t weight = weightOf(filter.root) + (grouped ? kGroupingWeight : 0);
  return unloaded <= kQuickLoadBytes && summaries->blocks().size() * weight <= kQuickComparisons;
}

}  // namespace cborseek
