#include "query/leaders.hpp"

namespace cborseek {
namespace {

// The values of a block that sort first and last.
class Extremes {
 public:
  explicit Extremes(bool descending) : descending_(descending) {}

  bool isBefore(const Scalar& left, const Scalar& right) const {
    return descending_ ? std::is_gt(order(left, right)) : std::is_lt(order(left, right));
  }
  void include(const Scalar& value) {
    if (!isKnown || isBefore(value, first)) first = value;
    if (!isKnown || isBefore(last, value)) last = value;
    isKnown = true;
  }

  bool isKnown = false;
  Scalar first;
  Scalar last;

 private:
  bool descending_;
};

Extremes extremesOf(const Leaders& leaders, const FieldSummary& summary, size_t block,
                    uint64_t records) {
  const FieldSummary::Entry& entry = summary[block];
  Extremes extremes(leaders.descending);
  if (!entry.singles) return extremes;
  if (entry.missing != 0) extremes.include(Scalar());
  for (const FieldSummary::Tally tally : summary.tallies(entry))
    extremes.include(leaders.fields->sortable(leaders.field, summary.values()[tally.value]));
  // The bounds of strings are cut short, and text sorts as the time or the number that it spells.
  uint64_t bounded = entry.missing;
  for (const FieldSummary::Range& range : summary.ranges(entry)) {
    if (range.family == Family::Text || range.family == Family::Bytes) continue;
    bounded += range.records;
    extremes.include(range.least);
    extremes.include(range.most);
  }
  extremes.isKnown &= entry.form == SummaryForm::Tallies || bounded == records;
  return extremes;
}

}  // namespace

void ruleOutFollowers(const Leaders& leaders, Summaries& summaries, Span numbers, Span range,
                      std::span<Estimate> estimates) {
  const FieldSummary* summary = summaries.field(*leaders.fields, leaders.field);
  if (summary == nullptr || leaders.count == 0) return;
  // Each entry says that a number of matches sort no later than its value.
  std::vector<std::pair<const Scalar*, uint64_t>> sure;
  std::vector<Extremes> all;
  all.reserve(numbers.size());
  for (uint64_t number = numbers.begin; number < numbers.end; ++number) {
    const Span items = summaries.blocks()[number].items;
    const Extremes& extremes =
        all.emplace_back(extremesOf(leaders, *summary, number, items.size()));
    uint64_t matches = estimates[number - numbers.begin].least;
    if (!extremes.isKnown || items.begin < range.begin || items.end > range.end) continue;
    if (matches == items.size()) {
      sure.emplace_back(&extremes.first, 1);
      --matches;
    }
    if (matches != 0) sure.emplace_back(&extremes.last, matches);
  }

  const Extremes ordering(leaders.descending);
  const auto enough =
      sure.begin() + static_cast<ptrdiff_t>(std::min<uint64_t>(sure.size(), leaders.count));
  std::ranges::partial_sort(sure, enough, [&](const auto& left, const auto& right) {
    return ordering.isBefore(*left.first, *right.first);
  });
  uint64_t matches = 0;
  const auto bound = std::find_if(sure.begin(), enough, [&](const auto& next) {
    return (matches += next.second) >= leaders.count;
  });
  for (size_t block = 0; bound != enough && block < all.size(); ++block) {
    if (all[block].isKnown && ordering.isBefore(*bound->first, all[block].first))
      estimates[block] = {0, 0};
  }
}

}  // namespace cborseek
