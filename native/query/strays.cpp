#include "query/strays.hpp"

namespace cborseek {
namespace {

using Families = unsigned;

constexpr Families bitOf(Family family) { return 1U << static_cast<unsigned>(family); }

// Indexed by field.
void addCompared(const Condition& condition, std::vector<Families>& compared) {
  if (!condition.testsField()) {
    for (const Condition& child : condition.children) addCompared(child, compared);
  }
  if (!condition.testsValues()) return;
  Families& families = compared[condition.field];
  for (const OwnedScalar& operand : condition.operands) families |= bitOf(familyOf(operand.view()));
  if (condition.operands.empty()) families |= bitOf(Family::Text);
  if (condition.times != nullptr) families |= bitOf(Family::Number);
}

// Text that spells a time counts as that alone, if `readsTimes`.
Families familiesIn(const FieldSummary& summary, size_t block, bool readsTimes) {
  Families families = 0;
  for (const FieldSummary::Tally tally : summary.tallies(summary[block])) {
    const Scalar& value = summary.values()[tally.value];
    families |=
        bitOf(readsTimes && TimeRules().spelledInstantOf(value) ? Family::Time : familyOf(value));
  }
  std::array<BlockCount, kFamilies> records{};
  for (const FieldSummary::Range& range : summary.ranges(summary[block])) {
    families |= bitOf(range.family);
    records.at(static_cast<size_t>(range.family)) = range.records;
  }
  const BlockCount texts = records[static_cast<size_t>(Family::Text)];
  if (readsTimes && texts != 0 && texts <= records[static_cast<size_t>(Family::Time)])
    families &= ~bitOf(Family::Text);
  return families & ~(readsTimes ? 0 : texts != 0 ? bitOf(Family::Time) : 0);
}

}  // namespace

void keepBlocksWithStrays(const Filter& filter, Summaries& summaries, Span numbers,
                          std::span<Estimate> estimates) {
  constexpr size_t kEnoughBlocks = 8;
  std::vector<Families> compared(filter.fields.size());
  addCompared(filter.root, compared);
  for (size_t field = 0; field < compared.size(); ++field) {
    const FieldSummary* summary = (compared[field] & ~bitOf(Family::Null)) != 0
                                      ? summaries.field(filter.fields, field)
                                      : nullptr;
    const Families usual = compared[field] | bitOf(Family::Null) | bitOf(Family::NaN);
    size_t kept = 0;
    for (size_t block = numbers.begin;
         summary != nullptr && block < numbers.end && kept < kEnoughBlocks; ++block) {
      if ((familiesIn(*summary, block, (usual & bitOf(Family::Time)) != 0) & ~usual) == 0) continue;
      estimates[block - numbers.begin] = {
          0, static_cast<BlockCount>(summaries.blocks()[block].items.size())};
      ++kept;
    }
  }
}

}  // namespace cborseek
