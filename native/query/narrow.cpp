#include "query/narrow.hpp"

#include "base/vector.hpp"

namespace cborseek {
namespace {

using Operator = Condition::Operator;

// One comparison of its first bytes settles short text, with no branch on its length.
class WantedText {
 public:
  explicit WantedText(std::string_view text) : text_(text) {
    std::ranges::copy(asBytes(text).first(compared_), start_.begin());
  }

  // For a cell of text.
  CBORSEEK_INLINE bool isIn(Cell cell) const {
    const Vector start = Vector::at(cell.text().data()) & Vector::at(maskOfLength(compared_));
    const bool hasStart = start.equal(Vector::at(start_.data())).allHigh();
    const bool hasSize = cell.size == text_.size();
    const bool startsAlike = hasStart & hasSize;
    return compared_ == text_.size() ? startsAlike : startsAlike && asText(cell.text()) == text_;
  }

 private:
  std::string_view text_;
  size_t compared_ = std::min(text_.size(), Vector::kSize);
  std::array<uint8_t, Vector::kSize> start_{};
};

// One condition on the values of one field.
class ValueTest {
 public:
  ValueTest(const Condition& condition, Vectors& vectors, Selection& rows)
      : condition_(condition), vectors_(vectors), rows_(rows) {}

  // The commonest comparisons need no ordering of types. `Condition::accepts` judges all others.
  void run() {
    const bool isSingle = condition_.operands.size() == 1;
    const bool compares = isSingle && condition_.op <= Operator::GreaterOrEqual;
    if (!compares && isAmongFewTexts()) return keepTexts();
    if (!compares) return keep([](Cell /*cell*/) { return std::optional<bool>(); });
    const OwnedScalar& operand = condition_.operands[0];
    if (condition_.times != nullptr) return keepTimes(operand.instant());
    if (const std::optional<double> bound = operand.plainNumber()) return keepNumbers(*bound);
    if (condition_.op == Operator::In && operand.type() == Scalar::Type::Text)
      return keepText(operand.bytes());
    keep([](Cell /*cell*/) { return std::optional<bool>(); });
  }

 private:
  enum Verdict : uint8_t { Unknown, Fails, Passes };

  // `judge(cell)` gives nothing for a cell that it leaves to the general rule.
  template <class Judge>
  CBORSEEK_INLINE void keep(Judge judge) {
    const Cell* cells = vectors_[condition_.field];
    const Coding coding = vectors_.codingOf(condition_.field);
    const auto passes = [&](Cell cell) {
      const std::optional<bool> verdict = judge(cell);
      return verdict ? *verdict : accepts(cell);
    };
    // It clears `isOfCell` if the verdict comes from the record.
    const auto test = [&](Row row, bool& isOfCell) {
      const Cell cell = cells[row];
      if (cell.type != Cell::Type::Other) [[likely]]
        return cell.type != Cell::Type::Missing && passes(cell);
      const std::optional<bool> some = cell.someElement(coding.window, passes);
      isOfCell = some.has_value();
      return some ? *some : holds(row);
    };
    bool isOfCell = true;
    if (coding.id == 0) return rows_.keep([&](Row row) { return test(row, isOfCell); });

    uint8_t* verdicts = vectors_.verdictsOf(&condition_).of(coding);
    const ValueCode* codes = vectors_.codesOf(condition_.field);
    rows_.keep([&](Row row) {
      uint8_t& known = verdicts[CodeMemo<uint8_t>::slotOf(codes[row])];
      if (known != Unknown) return known == Passes;
      isOfCell = true;
      const bool passed = test(row, isOfCell);
      if (isOfCell && codes[row] != kNoCode) known = passed ? Passes : Fails;
      return passed;
    });
  }

  CBORSEEK_APART bool accepts(Cell cell) const {
    return cell.withScalar([&](const Scalar& value) { return condition_.accepts(value); });
  }

  CBORSEEK_APART bool holds(Row row) { return condition_.holds(vectors_.open(row)); }

  template <class Ordered>
  CBORSEEK_INLINE bool meets(const Ordered& value, const Ordered& bound) const {
    // This has no branch, since the outcome is nearly random.
    const bool isLess = value < bound;
    const bool isEqual = value == bound;
    const bool isGreater = value > bound;
    return (takesLess_ & isLess) | (takesEqual_ & isEqual) | (takesGreater_ & isGreater);
  }

  void keepNumbers(double bound) {
    keep([&](Cell cell) -> std::optional<bool> {
      if (const std::optional<double> number = cell.plainNumber()) return meets(*number, bound);
      return {};
    });
  }

  void keepTimes(Instant bound) {
    keep([&](Cell cell) -> std::optional<bool> {
      if (cell.type == Cell::Type::Time) return meets(cell.time(), bound);
      if (cell.type == Cell::Type::Text) {
        const std::optional<Instant> time = TimeText::readRfc3339(asText(cell.text()));
        return time ? std::optional(meets(*time, bound)) : std::nullopt;
      }
      const std::optional<double> number = cell.plainNumber();
      const std::optional<double> count =
          number ? condition_.epochsFor(*number)[0].plainNumber() : number;
      return number && count ? std::optional(meets(*number, *count)) : std::nullopt;
    });
  }

  void keepText(std::string_view wanted) {
    const WantedText text(wanted);
    keep([&](Cell cell) {
      return cell.type == Cell::Type::Text ? std::optional(text.isIn(cell)) : std::nullopt;
    });
  }

  bool isAmongFewTexts() const {
    constexpr size_t kFew = 8;
    return condition_.op == Operator::In && condition_.operands.size() <= kFew &&
           std::ranges::all_of(condition_.operands, [](const OwnedScalar& operand) {
             return operand.type() == Scalar::Type::Text;
           });
  }

  void keepTexts() {
    std::vector<WantedText> texts;
    texts.reserve(condition_.operands.size());
    for (const OwnedScalar& operand : condition_.operands) texts.emplace_back(operand.bytes());
    keep([&](Cell cell) -> std::optional<bool> {
      if (cell.type != Cell::Type::Text) return {};
      bool isAny = false;
      for (const WantedText& text : texts) isAny |= text.isIn(cell);
      return isAny;
    });
  }

  const Condition& condition_;
  Vectors& vectors_;
  Selection& rows_;
  const bool takesLess_ = condition_.op == Operator::Less || condition_.op == Operator::LessOrEqual;
  const bool takesGreater_ =
      condition_.op == Operator::Greater || condition_.op == Operator::GreaterOrEqual;
  const bool takesEqual_ = condition_.op != Operator::Less && condition_.op != Operator::Greater;
};

// Keeps the rows that meet none of the conditions.
void exclude(std::span<const Condition> conditions, Vectors& vectors, Selection& rows) {
  for (const Condition& condition : conditions) {
    Selection met = rows;
    narrow(condition, vectors, met);
    if (!met.empty()) rows.remove(met);
  }
}

}  // namespace

void narrow(const Condition& condition, Vectors& vectors, Selection& rows) {
  if (rows.empty()) return;
  if (condition.testsValues()) return ValueTest(condition, vectors, rows).run();
  if (condition.op == Operator::Not) return exclude(condition.children, vectors, rows);
  if (condition.op == Operator::And) {
    for (const Condition& child : condition.children) narrow(child, vectors, rows);
  } else if (condition.op == Operator::Or) {
    Selection unmet = rows;
    exclude(condition.children, vectors, unmet);
    rows.remove(unmet);
  } else {
    const Cell* cells = vectors[condition.field];
    rows.keep([&](Row row) {
      if (cells[row].type == Cell::Type::Missing) return false;
      if (condition.op == Operator::Exists && cells[row].type != Cell::Type::Other) return true;
      return condition.holds(vectors.open(row));
    });
  }
}

}  // namespace cborseek
