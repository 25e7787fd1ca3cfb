#include "query/filter.hpp"

#include "base/search.hpp"
#include "cbor/value/found.hpp"
#include "cbor/value/printed.hpp"

namespace cborseek {
namespace {

using Operator = Condition::Operator;
using Type = Scalar::Type;

bool isAmong(std::span<const OwnedScalar> sorted, const Scalar& value) {
  const auto before = [&](const OwnedScalar& operand) {
    return std::is_lt(order(operand.view(), value));
  };
  const auto found = std::ranges::partition_point(sorted, before);
  return found != sorted.end() && std::is_eq(compare(found->view(), value));
}

std::optional<Scalar> quotedNumberOf(const Condition& test, const Scalar& value) {
  if (!test.numericText || value.type != Type::Text) return {};
  return numberSpelledBy(asText(value.bytes));
}

bool isIn(const Condition& test, const Scalar& value) {
  if (isAmong(test.operands, value)) return true;
  if (const std::optional<Scalar> number = quotedNumberOf(test, value);
      number && isAmong(test.operands, *number))
    return true;
  if (test.times == nullptr) return false;
  if (value.type == Type::Number) return isAmong(test.epochsFor(value.toDouble()), value);
  const std::optional<Instant> instant = test.times->instantOf(value);
  return instant && isAmong(test.operands, Scalar::time(*instant));
}

std::partial_ordering compareWith(const Condition& test, const Scalar& value) {
  if (test.times == nullptr)
    return compare(quotedNumberOf(test, value).value_or(value), test.operands[0].view());
  if (value.type == Type::Number) return compare(value, test.epochsFor(value.toDouble())[0].view());
  const std::optional<Instant> instant = test.times->instantOf(value);
  if (!instant) return std::partial_ordering::unordered;
  return *instant <=> test.operands[0].instant();
}

template <class Test>
bool someElement(FieldReader& fields, const Value& array, Test test) {
  if (array.kind != Kind::Array) return false;
  for (Children elements(fields.resolver(), array); elements.next(); elements.skipValue()) {
    if (test(elements.value())) return true;
  }
  return false;
}

bool holdsSame(FieldReader& fields, Place place, std::span<const OwnedScalar> sorted) {
  Buffer normal;
  const auto isSame = [&](Place candidate) {
    if (!fields.open(candidate).isContainer()) return false;
    normal.clear();
    fields.appendNormal(candidate, normal);
    return isAmong(sorted, {.type = Type::Bytes, .bytes = normal.view()});
  };
  if (isSame(place)) return true;
  const Value array = fields.open(place);
  return fields.spreadsArrays && someElement(fields, array, isSame);
}

Condition::TypeBit typeOf(FieldReader& fields, const Value& value) {
  using enum Condition::TypeBit;
  if (value.isContainer()) return value.kind == Kind::Map ? Map : Array;
  const Scalar scalar = readScalar(fields.resolver(), value);
  switch (scalar.type) {
    case Type::Null: return Null;
    case Type::Text: return Text;
    case Type::Bytes: return Bytes;
    case Type::Boolean: return Boolean;
    case Type::Instant: return Date;
    case Type::Other: return Other;
    case Type::Number: break;
  }
  if (scalar.form == Scalar::Form::Float) return Double;
  if (scalar.derived || scalar.form != Scalar::Form::Integer) return Decimal;
  return scalar.magnitude <= INT32_MAX ? Int : Long;
}

bool isFound(const Condition& search, const Scalar& value) {
  const auto passes = [&](const Scalar& tested) {
    return std::ranges::any_of(search.children,
                               [&](const Condition& one) { return one.accepts(tested); });
  };
  if (!search.readsPrinted || value.type == Type::Text) return passes(value);
  thread_local Buffer printed;
  printed.clear();
  print::appendPrinted(printed, value);
  return !printed.empty() && passes(Scalar::text(printed.view()));
}

// For the operators that look at more than scalars.
bool holdsAt(const Condition& test, FieldReader& fields, Place place) {
  const uint64_t operand = test.operands.empty() ? 0 : test.operands[0].view().magnitude;
  if (test.op == Operator::Same) return holdsSame(fields, place, test.operands);
  if (test.op == Operator::Search)
    return fields.someWithin(place, [&](const Scalar& value) { return isFound(test, value); });
  const Value value = fields.open(place);
  if (test.op == Operator::Size)
    return value.kind == Kind::Array && countChildren(fields.resolver(), value) == operand;
  if (test.op == Operator::Type) {
    const auto hasType = [&](Place at) {
      return (operand >> static_cast<unsigned>(typeOf(fields, fields.open(at))) & 1) != 0;
    };
    return hasType(place) || (fields.spreadsArrays && someElement(fields, value, hasType));
  }
  const bool wantsMaps = operand != 0;
  FieldReader inner(*test.inner, fields.structuralTags());
  inner.spreadsArrays = wantsMaps;
  return someElement(fields, value, [&](Place element) {
    if (wantsMaps && fields.open(element).kind != Kind::Map) return false;
    inner.look(fields.resolver(), element);
    return test.children[0].holds(inner);
  });
}

bool holdsWithin(const Condition& test, FieldReader& fields, Found found) {
  if (found.meaning == nullptr)
    return std::ranges::any_of(found.places, [&](Place at) { return holdsAt(test, fields, at); });
  bool holds = false;
  withField(fields, found,
            [&](FieldReader& within, Place at) { holds = holdsAt(test, within, at); });
  return holds;
}

}  // namespace

void Condition::prepare(const TimeRules& rules) {
  std::ranges::sort(operands, [](const OwnedScalar& left, const OwnedScalar& right) {
    return std::is_lt(order(left.view(), right.view()));
  });
  Buffer storage;
  for (const OwnedScalar& operand : operands) {
    if (operand.type() != Type::Instant) continue;
    times = &rules;
    for (size_t unit = 0; unit < kTimeUnits; ++unit) {
      const Decimal count =
          operand.view().instant.toSeconds().timesTenTo(3 * static_cast<int64_t>(unit));
      epochs[unit].emplace_back(Scalar::decimal(count, storage).preferringFloat());
    }
  }
}

bool Condition::accepts(const Scalar& value) const {
  const auto rank = [&] { return compareWith(*this, value); };
  const auto text = [&] { return asText(operands[0].view().bytes); };
  switch (op) {
    case Operator::In: return isIn(*this, value);
    case Operator::Less: return std::is_lt(rank());
    case Operator::LessOrEqual: return std::is_lteq(rank());
    case Operator::Greater: return std::is_gt(rank());
    case Operator::GreaterOrEqual: return std::is_gteq(rank());
    case Operator::StartsWith:
      return value.type == Type::Text && asText(value.bytes).starts_with(text());
    case Operator::Contains:
      return value.type == Type::Text && containsText(asText(value.bytes), text());
    case Operator::Matches: return value.type == Type::Text && pattern->matches(value.bytes);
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
  throw std::logic_error("this operator does not test one value");
}

bool Condition::holds(FieldReader& fields) const {
  const auto childHolds = [&](const Condition& child) { return child.holds(fields); };
  switch (op) {
    case Operator::And: return std::ranges::all_of(children, childHolds);
    case Operator::Or: return std::ranges::any_of(children, childHolds);
    case Operator::Not: return !childHolds(children[0]);
    case Operator::Exists: return !fields.find(field).places.empty();
    case Operator::Same:
    case Operator::Type:
    case Operator::Size:
    case Operator::ElemMatch:
    case Operator::Search: return holdsWithin(*this, fields, fields.find(field));
    case Operator::In:
    case Operator::Less:
    case Operator::LessOrEqual:
    case Operator::Greater:
    case Operator::GreaterOrEqual:
    case Operator::StartsWith:
    case Operator::Contains:
    case Operator::Matches: break;
  }
  return fields.some(fields.find(field), [&](const Scalar& value) { return accepts(value); });
}

}  // namespace cborseek
