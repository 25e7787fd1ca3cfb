#pragma once

#include "cbor/value/fields.hpp"
#include "query/pattern.hpp"

namespace cborseek {

// A node of a filter. `lib/query/where.ts` lowers MongoDB's operators to these few:
//
//   { a: { $ne: 1 } }      Not(In(a, [1]))
//   { a: null }            Or(In(a, [null]), Not(Exists(a)))
//
// So `In`, and each operator after it, asks whether some value of a field passes; see
// `FieldReader::some`.
struct Condition {
  enum class Operator : uint8_t {
    And,
    Or,
    Not,
    Exists,
    // The value, or an element of it, is an array or a map whose normal form is an operand's bytes.
    Same,
    // The value, or an element of it, has a type whose `TypeBit` the operand has.
    Type,
    // The value is an array of as many elements as the operand says.
    Size,
    // The one child holds for an element. Its fields are `inner`. If the operand is true, the
    // element must be a map.
    ElemMatch,
    // One of the children accepts a value within the field, at any depth.
    Search,
    In,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    StartsWith,
    Contains,
    Matches,
  };

  enum class TypeBit : uint8_t {
    Null,
    Int,
    Long,
    Double,
    Decimal,
    Text,
    Bytes,
    Boolean,
    Date,
    Map,
    Array,
    Other
  };

  // An `And` of nothing always holds, and an `Or` of nothing never does.
  Operator op = Operator::And;
  std::vector<Condition> children{};
  // The number of the field that any other operator tests.
  size_t field = 0;
  // None for `Exists`, any number for `Same` and `In`, sorted by `order`, and otherwise one. An
  // `Instant` is compared with any value that `times` reads; any other type only with its own.
  std::vector<OwnedScalar> operands{};

  std::shared_ptr<const Pattern> pattern{};
  std::shared_ptr<const FieldSet> inner{};

  // Whether text that spells a number meets the operands that are numbers.
  bool numericText = false;
  // For `Search`: whether other values than text are also tested as the text that they print as.
  bool readsPrinted = false;
  // Whether the tested values differ from the stored ones; see `FieldSet::isDerived`.
  bool isDerived = false;

  // Null unless an operand is an `Instant`.
  const TimeRules* times = nullptr;
  // The `Instant` operands in each time unit, sorted, so that stored numbers need no conversion.
  std::array<std::vector<OwnedScalar>, kTimeUnits> epochs{};

  // Sorts the operands and computes the derived members. `rules` must outlive the condition.
  void prepare(const TimeRules& rules);
  std::span<const OwnedScalar> epochsFor(double number) const {
    return epochs[static_cast<size_t>(times->unitOf(number))];
  }

  bool testsField() const { return op > Operator::Not; }

  bool testsValues() const { return op >= Operator::In; }

  // Whether one value passes, for a condition that `testsValues`.
  bool accepts(const Scalar& value) const;

  // Whether the condition holds for the record that `fields` last read.
  bool holds(FieldReader& fields) const;
};

// The `where` of a query. Shared between threads.
struct Filter {
  FieldSet fields;
  Condition root;

  bool matchesAll() const { return root.op == Condition::Operator::And && root.children.empty(); }
};

}  // namespace cborseek
