#include "query/filter.hpp"

#include "base/search.hpp"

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

bool isIn(const Condition& test, const Scalar& value) {
  if (isAmong(test.operands, value)) return true;
  if (test.times == nullptr) return false;
  if (value.type == Type::Number) return isAmong(test.epochsFor(value.toDouble()), value);
  const std::optional<Instant> instant = test.times->instantOf(value);
  return instant && isAmong(test.operands, Scalar::time(*instant));
}

std::partial_ordering compareWith(const Condition& test, const Scalar& value) {
  if (test.times == nullptr) return compare(value, test.operands[0].view());
  if (value.type == Type::Number) return compare(value, test.epochsFor(value.toDouble())[0].view());
  const std::optional<Instant> instant = test.times->instantOf(value);
  if (!instant) return std::partial_ordering::unordered;
  return *instant <=> test.operands[0].instant();
}

template <class Ordered>
CBORSEEK_INLINE bool meets(Operator op, const Ordered& value, const Ordered& bound) {
  if (op == Operator::Less) return value < bound;
  if (op == Operator::LessOrEqual) return value <= bound;
  if (op == Operator::Greater) return value > bound;
  return op == Operator::GreaterOrEqual ? value >= bound : value == bound;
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
  if (array.kind != Kind::Array) return false;
  for (Children elements(fields.resolver(), array); elements.next(); elements.skipValue()) {
    if (isSame(elements.value())) return true;
  }
  return false;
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
    case Operator::And:
    case Operator::Or:
    case Operator::Not:
    case Operator::Exists:
    case Operator::Same: break;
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
      return std::ranges::any_of(fields.find(field).places,
                                 [&](Place place) { return holdsSame(fields, place, operands); });
    default: break;
  }

  // The commonest tests of all, which need no ordering of types.
  const bool single = operands.size() == 1;
  if (single && op == Operator::In && operands[0].type() == Type::Text) {
    return fields.some(fields.find(field), [wanted = operands[0].bytes()](const Scalar& value) {
      return value.type == Type::Text && sameText(asText(value.bytes), wanted);
    });
  }
  if (const std::optional<double> bound = single ? operands[0].plainNumber() : std::nullopt) {
    return fields.some(fields.find(field), [this, bound = *bound](const Scalar& value) {
      const std::optional<double> number = value.plainNumber();
      return number ? meets(op, *number, bound) : accepts(value);
    });
  }
  if (single && times != nullptr) {
    return fields.some(fields.find(field), [this](const Scalar& value) {
      if (value.type == Type::Text) {
        const std::optional<Instant> instant = TimeText::readRfc3339(asText(value.bytes));
        return instant ? meets(op, *instant, operands[0].instant()) : accepts(value);
      }
      const std::optional<double> number = value.plainNumber();
      const std::optional<double> bound = number ? epochsFor(*number)[0].plainNumber() : number;
      return number && bound ? meets(op, *number, *bound) : accepts(value);
    });
  }
  return fields.some(fields.find(field), [&](const Scalar& value) { return accepts(value); });
}

}  // namespace cborseek
