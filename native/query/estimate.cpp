#include "query/estimate.hpp"

#include "query/range_test.hpp"
#include "query/word_test.hpp"

namespace cborseek {
namespace {

using Operator = Condition::Operator;
using Estimates = std::vector<Estimate>;
using Conditions = std::vector<const Condition*>;

// The field that a condition tests, if it tests just one, and only as a tally describes it.
std::optional<size_t> soleField(const Condition& condition) {
  if (condition.testsValues() || condition.op == Operator::Exists || condition.op == Operator::Same)
    return condition.field;
  if (condition.testsField()) return {};
  std::optional<size_t> field;
  for (const Condition& child : condition.children) {
    const std::optional<size_t> tested = soleField(child);
    if (!tested || (field && field != tested)) return {};
    field = tested;
  }
  return field;
}

bool holdsFor(const Condition& condition, const std::optional<Scalar>& value);

// For a record whose field is one scalar, or is missing.
bool holdsFor(Operator join, const Conditions& parts, const std::optional<Scalar>& value) {
  const auto holds = [&](const Condition* part) { return holdsFor(*part, value); };
  return join == Operator::And ? std::ranges::all_of(parts, holds)
                               : std::ranges::any_of(parts, holds);
}

bool holdsFor(const Condition& condition, const std::optional<Scalar>& value) {
  const auto holds = [&](const Condition& child) { return holdsFor(child, value); };
  switch (condition.op) {
    case Operator::And: return std::ranges::all_of(condition.children, holds);
    case Operator::Or: return std::ranges::any_of(condition.children, holds);
    case Operator::Not: return !holds(condition.children[0]);
    case Operator::Exists: return value.has_value();
    case Operator::Same: return false;
    default: return value && condition.accepts(*value);
  }
}

// Whether `test(Scalar)` holds, for each value that a summary's tallies name.
template <class Test>
std::vector<uint8_t> testValues(const FieldSummary& summary, Test test) {
  std::vector<uint8_t> passes;
  passes.reserve(summary.values().size());
  for (const Scalar& value : summary.values()) passes.push_back(test(value) ? 1 : 0);
  return passes;
}

// Takes each condition through all the blocks in turn, which keeps the inner loops short.
class Estimator {
 public:
  Estimator(const FieldSet& fields, Summaries& summaries, Span blocks)
      : fields_(fields), summaries_(summaries), first_(blocks.begin), sizes_(blocks.size()) {
    const std::span<const Block> all = summaries.blocks();
    for (size_t i = 0; i < sizes_.size(); ++i)
      sizes_[i] = static_cast<BlockCount>(all[first_ + i].items.size());
  }

  Estimates of(const Condition& condition) {
    if (condition.testsField()) return ofTest(condition);
    if (condition.op == Operator::Not) return negated(of(condition.children[0]));

    // Tests of one field go together, since its tallies say how they overlap.
    std::map<std::optional<size_t>, Conditions> byField;
    for (const Condition& child : condition.children) byField[soleField(child)].push_back(&child);
    Estimates joined = neutral(condition.op);
    for (const auto& [field, parts] : byField) {
      Estimates together = neutral(condition.op);
      for (const Condition* part : parts) join(condition.op, together, of(*part));
      if (field && parts.size() > 1) countSingles(condition.op, parts, *field, together);
      join(condition.op, joined, together);
    }
    return joined;
  }

 private:
  const FieldSummary* summaryOf(size_t field) { return summaries_.field(fields_, field); }

  Estimates ofTest(const Condition& test) {
    Estimates estimates(sizes_.size());
    for (size_t i = 0; i < sizes_.size(); ++i) estimates[i] = {0, sizes_[i]};
    const FieldSummary* summary = summaryOf(test.field);
    if (summary != nullptr && test.testsValues()) testBlocks(test, *summary, estimates);
    else if (summary != nullptr) testPresence(test.op, *summary, estimates);
    // The words of `$message` are those of the field that has the role by default.
    const bool isRenamed = fields_.roleOf(test.field) && !fields_.namedPath(test.field).empty();
    ruleOutByWords(test, isRenamed ? "" : fields_.path(test.field), summaries_, first_, estimates);
    return estimates;
  }

  // Only an array or a map can pass `Same`.
  void testPresence(Operator op, const FieldSummary& summary, Estimates& estimates) const {
    for (size_t i = 0; i < sizes_.size(); ++i) {
      const FieldSummary::Entry& entry = summary[first_ + i];
      const auto present = static_cast<BlockCount>(sizes_[i] - entry.missing);
      if (entry.form == SummaryForm::Unknown) continue;
      if (op == Operator::Exists) estimates[i] = {present, present};
      else estimates[i].most = entry.singles && op == Operator::Same ? 0 : present;
    }
  }

  void testBlocks(const Condition& test, const FieldSummary& summary, Estimates& estimates) const {
    const RangeTest rangeTest(test);
    const std::vector<uint8_t> filteredOut =
        summary.filterOut(rangeTest.probes(), {first_, first_ + sizes_.size()});
    const bool meetsDerived = std::ranges::any_of(test.operands, [](const OwnedScalar& operand) {
      using enum Scalar::Type;
      return operand.type() == Number || operand.type() == Bytes || operand.type() == Instant;
    });
    const auto passes = testValues(summary, [&](const Scalar& one) { return test.accepts(one); });
    for (size_t i = 0; i < sizes_.size(); ++i) {
      const FieldSummary::Entry& entry = summary[first_ + i];
      if (entry.form == SummaryForm::Unknown) continue;

      const auto present = static_cast<uint32_t>(sizes_[i] - entry.missing);
      uint32_t least = 0;
      uint32_t most = 0;
      if (entry.form == SummaryForm::Ranges) {
        const Estimate ranged = rangeTest.estimate(summary, entry, present, filteredOut[i] != 0);
        least = ranged.least;
        most = ranged.most;
      } else {
        for (const FieldSummary::Tally& tally : summary.tallies(entry)) {
          const uint32_t passing = passes[tally.value] * uint32_t{tally.records};
          least = std::max(least, passing);
          most += passing;
        }
        if (entry.singles) least = most;
      }
      if (meetsDerived && summary.mayOmitDerived(entry)) most = present;
      estimates[i] = {static_cast<BlockCount>(least),
                      static_cast<BlockCount>(std::min(most, present))};
    }
  }

  // Gives the exact count where each record has at most one value.
  void countSingles(Operator op, const Conditions& parts, size_t field, Estimates& estimates) {
    const FieldSummary* summary = summaryOf(field);
    if (summary == nullptr) return;
    const auto passes =
        testValues(*summary, [&](const Scalar& value) { return holdsFor(op, parts, value); });
    const bool missingPasses = holdsFor(op, parts, std::nullopt);
    for (size_t i = 0; i < sizes_.size(); ++i) {
      const FieldSummary::Entry& entry = (*summary)[first_ + i];
      if (entry.form != SummaryForm::Tallies || !entry.singles) continue;
      BlockCount count = missingPasses ? entry.missing : 0;
      for (const FieldSummary::Tally& tally : summary->tallies(entry))
        count += passes[tally.value] * tally.records;
      estimates[i] = {count, count};
    }
  }

  Estimates neutral(Operator op) const {
    const Estimates none(sizes_.size(), {0, 0});
    return op == Operator::Or ? none : negated(none);
  }

  Estimates negated(Estimates estimates) const {
    for (size_t i = 0; i < sizes_.size(); ++i) {
      estimates[i] = {static_cast<BlockCount>(sizes_[i] - estimates[i].most),
                      static_cast<BlockCount>(sizes_[i] - estimates[i].least)};
    }
    return estimates;
  }

  // Two sets of records may overlap as much, or as little, as their sizes allow.
  void join(Operator op, Estimates& into, const Estimates& other) const {
    for (size_t i = 0; i < sizes_.size(); ++i) {
      const Estimate a = into[i];
      const Estimate b = other[i];
      if (op == Operator::And) {
        into[i] = {static_cast<BlockCount>(std::max(a.least + b.least - sizes_[i], 0)),
                   std::min(a.most, b.most)};
      } else {
        into[i] = {std::max(a.least, b.least),
                   static_cast<BlockCount>(std::min<int>(a.most + b.most, sizes_[i]))};
      }
    }
  }

  const FieldSet& fields_;
  Summaries& summaries_;
  size_t first_;
  std::vector<BlockCount> sizes_;
};

}  // namespace

std::vector<Estimate> estimate(const Filter& filter, Summaries& summaries, Span blocks) {
  return Estimator(filter.fields, summaries, blocks).of(filter.root);
}

}  // namespace cborseek
