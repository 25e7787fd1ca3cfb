#include "query/range_test.hpp"

namespace cborseek {
namespace {

using Operator = Condition::Operator;

// With more operands than this, some would pass most filters.
constexpr size_t kMostProbes = 2048;

// Which of the values between two bounds pass a test.
enum class Passing : uint8_t { None, Some, All };

Passing passingIn(std::span<const OwnedScalar> sorted, const Scalar& least, const Scalar& most) {
  const auto next = std::ranges::partition_point(
      sorted, [&](const OwnedScalar& operand) { return std::is_lt(order(operand.view(), least)); });
  if (next == sorted.end() || std::is_gt(order(next->view(), most))) return Passing::None;
  return std::is_eq(order(least, most)) ? Passing::All : Passing::Some;
}

// For a test that accepts one interval of one family.
Passing passingInterval(const Condition& test, const Scalar& least, const Scalar& most) {
  const bool acceptsLeast = test.accepts(least);
  const bool acceptsMost = test.accepts(most);
  if (acceptsLeast && acceptsMost) return Passing::All;
  const Scalar operand = test.operands[0].view();
  const bool within = test.op == Operator::StartsWith && std::is_lt(order(least, operand)) &&
                      std::is_lt(order(operand, most));
  return acceptsLeast || acceptsMost || within ? Passing::Some : Passing::None;
}

bool mayHoldQuotedNumber(const FieldSummary::Range& range) {
  return range.family == Family::Text && asText(range.most.bytes) >= "-" &&
         asText(range.least.bytes) < ":";
}

// For a range of numbers, where the test's operands are instants.
Passing passingCounts(const Condition& test, const Scalar& least, const Scalar& most) {
  if (!test.times->shareUnit(least.toDouble(), most.toDouble())) return Passing::Some;
  if (test.op != Operator::In) return passingInterval(test, least, most);
  return std::max(passingIn(test.operands, least, most),
                  passingIn(test.epochsFor(least.toDouble()), least, most));
}

// How many records may have text that is a time only by a query's rules, or in a spelling that an
// earlier version did not know.
uint32_t undatedTexts(std::span<const FieldSummary::Range> ranges, bool singles, uint32_t present) {
  if (std::ranges::count(ranges, Family::Text, &FieldSummary::Range::family) == 0) return 0;
  for (const FieldSummary::Range& range : ranges) {
    if (singles && range.family != Family::Text)
      present -= std::min<uint32_t>(present, range.records);
  }
  return present;
}

Passing passing(const Condition& test, const FieldSummary::Range& range) {
  const auto& [family, records, least, most] = range;
  if (test.times != nullptr && range.family == Family::Number)
    return passingCounts(test, least, most);
  switch (test.op) {
    case Operator::In: return passingIn(test.operands, least, most);
    case Operator::Less:
    case Operator::LessOrEqual:
    case Operator::Greater:
    case Operator::GreaterOrEqual:
    case Operator::StartsWith:
      if (familyOf(test.operands[0].view()) != range.family) return Passing::None;
      return passingInterval(test, least, most);
    case Operator::Matches:
    case Operator::Contains: return range.family == Family::Text ? Passing::Some : Passing::None;
    case Operator::And:
    case Operator::Or:
    case Operator::Not:
    case Operator::Exists:
    case Operator::Same:
    case Operator::Type:
    case Operator::Size:
    case Operator::ElemMatch:
    case Operator::Search: break;
  }
  return Passing::Some;
}

}  // namespace

RangeTest::RangeTest(const Condition& test) : test_(test) {
  if (test.op != Operator::In || test.operands.size() > kMostProbes) return;
  Buffer scratch;
  std::vector<uint64_t> hashes;
  const auto addProbes = [&](std::span<const OwnedScalar> operands) {
    for (const OwnedScalar& operand : operands) {
      if (isFiltered(familyOf(operand.view()))) hashes.push_back(hashOf(operand.view(), scratch));
    }
  };
  addProbes(test.operands);
  onlyProbes_ = hashes.size() == test.operands.size() && !test.numericText;
  for (const std::vector<OwnedScalar>& counts : test.epochs) addProbes(counts);
  std::ranges::sort(hashes);
  probes_ = std::vector<BloomProbe>(hashes.begin(), hashes.end());
}

Estimate RangeTest::estimateAll(std::span<const FieldSummary::Range> ranges, bool singles,
                                uint32_t present, bool filteredOut) const {
  Estimate total{0, 0};
  if (test_.times != nullptr)
    total.most = static_cast<BlockCount>(undatedTexts(ranges, singles, present));
  for (const FieldSummary::Range& range : ranges) {
    // Neither the order of text nor a filter of it says which numbers it spells.
    const bool isUnknown = test_.numericText && mayHoldQuotedNumber(range);
    if (filteredOut && isFiltered(range.family) && !isUnknown) continue;
    const Passing values = isUnknown ? Passing::Some : passing(test_, range);
    if (values != Passing::None) total.most += range.records;
    if (values == Passing::All) total.least = std::max(total.least, range.records);
  }
  return total;
}

}  // namespace cborseek
