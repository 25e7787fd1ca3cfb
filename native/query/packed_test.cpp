#include "query/packed_test.hpp"

#include <numeric>

namespace cborseek {

PackedTest::PackedTest(const Condition& condition, const StoredColumn& column)
    : condition_(condition), column_(column), verdicts_(1 + column.coding().size, NotYetJudged) {
  const bool comparesNumber = condition.op <= Condition::Operator::GreaterOrEqual &&
                              condition.operands.size() == 1 && condition.operands[0].plainNumber();
  if (comparesNumber && column.form().meaning <= NumberForm::Meaning::Float) findPassingNumbers();
}

// A column's numbers have the order of their values, so those that pass lie together.
void PackedTest::findPassingNumbers() {
  using enum Condition::Operator;
  const NumberForm& form = column_.form();
  // Past the infinities, the bits of a float are NaN.
  const int64_t most = form.meaning == NumberForm::Meaning::Float
                           ? std::bit_cast<int64_t>(std::numeric_limits<double>::infinity())
                           : INT64_MAX;
  judged_ = {-most, most};
  const auto firstThatIs = [&](Condition::Operator op) {
    const Condition test{.op = op, .operands = condition_.operands};
    auto [low, high] = judged_;
    while (low < high) {
      const int64_t middle = std::midpoint(low, high - 1);
      if (form.cellOf(middle).withScalar([&](const Scalar& value) { return test.accepts(value); }))
        high = middle;
      else low = middle + 1;
    }
    return low;
  };
  const Condition::Operator op = condition_.op;
  const bool isFromLeast = op == Less || op == LessOrEqual;
  const bool isToMost = op == Greater || op == GreaterOrEqual;
  passing_ = {isFromLeast ? judged_.first : firstThatIs(op == Greater ? Greater : GreaterOrEqual),
              isToMost ? judged_.second : firstThatIs(op == Less ? GreaterOrEqual : Greater)};
}

PackedTest::Verdict PackedTest::judge(ValueCode code) const {
  const auto passes = [&](Cell cell) {
    return cell.withScalar([&](const Scalar& value) { return condition_.accepts(value); });
  };
  const Cell cell = column_.entry(code);
  if (cell.type == Cell::Type::Missing) return Fails;
  const std::optional<bool> verdict = cell.type == Cell::Type::Other
                                          ? cell.someElement(column_.coding().window, passes)
                                          : passes(cell);
  return !verdict ? Unknown : *verdict ? Passes : Fails;
}

bool PackedTest::narrow(size_t block, size_t first, Selection& rows) {
  const PackedBlock packing = column_[block];
  const uint64_t choices = uint64_t{1} << packing.width;
  const auto distanceTo = [&](int64_t number) {
    return number <= packing.base
               ? 0
               : std::min(static_cast<uint64_t>(number) - static_cast<uint64_t>(packing.base),
                          choices);
  };
  const bool judgesNumbers = packing.base >= judged_.first && distanceTo(judged_.second) == choices;
  const uint64_t from = packing.codes + distanceTo(passing_.first);
  const uint64_t count = distanceTo(passing_.second) - distanceTo(passing_.first);
  Verdict* verdicts = verdicts_.data();
  verdicts[0] = judgesNumbers ? Fails : Unknown;

  const auto inRange = [from, count](uint64_t packed) { return packed - from < count; };
  const auto verdictOf = [&, verdicts, packing](uint64_t packed) -> unsigned {
    const size_t slot = Cell::pick(packed < packing.codes, 1 + packing.firstCode + packed, 0);
    if (verdicts[slot] == NotYetJudged) [[unlikely]]
      verdicts[slot] = judge(static_cast<ValueCode>(slot - 1));
    return verdicts[slot] | (inRange(packed) ? Passes : Fails);
  };

  // The two commonest blocks, of numbers alone and of few values, need no look-up for a row.
  if (column_.isDense(block) && packing.codes == 0 && judgesNumbers) {
    column_.keep(block, first, rows, inRange);
    return true;
  }
  if (column_.isDense(block) && choices <= kFewChoices) {
    // Each has a bit for each packed value.
    uint64_t passing = 0;
    uint64_t unknown = 0;
    uint64_t met = 0;
    for (uint64_t packed = 0; packed < choices; ++packed) {
      const unsigned verdict = verdictOf(packed);
      passing |= uint64_t{verdict & Passes} << packed;
      unknown |= uint64_t{verdict == Unknown} << packed;
    }
    column_.keep(block, first, rows, [&met, passing](uint64_t packed) {
      met |= uint64_t{1} << packed;
      return (passing >> packed & 1) != 0;
    });
    return (met & unknown) == 0;
  }

  // A row that is not listed lacks the field.
  std::array<uint8_t, kBatchRows> found{};
  column_.forEachListed(block, first, rows, [&](size_t row, uint64_t packed) {
    found[row] = static_cast<uint8_t>(verdictOf(packed));
  });
  unsigned seen = 0;
  rows.keep([&](Row row) {
    seen |= found[row];
    return (found[row] & Passes) != 0;
  });
  return seen != Unknown;
}

}  // namespace cborseek
