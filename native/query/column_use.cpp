#include "query/column_use.hpp"

namespace cborseek {
namespace {

using Operator = Condition::Operator;

std::vector<ColumnUse::Field> storedAmong(const StripeHead& stripe, const FieldSet& fields) {
  std::vector<ColumnUse::Field> stored;
  for (size_t number = 0; number < fields.size(); ++number) {
    const std::optional<FieldSource> source = sourceIn(stripe, fields, number);
    if (!source) continue;
    const StripePiece* piece =
        source->isAbsent ? nullptr : stripe.find(PieceKind::Column, source->path);
    if (piece == nullptr && !source->isAbsent && fields.isOnlyTime(number))
      piece = stripe.find(PieceKind::TimeColumn, source->path);
    if (piece != nullptr || source->isAbsent) stored.push_back({number, *source, piece});
  }
  return stored;
}

bool isSettledBy(std::span<const ColumnUse::Field> stored, const Condition& condition) {
  if (!condition.testsField())
    return std::ranges::all_of(condition.children,
                               [&](const Condition& child) { return isSettledBy(stored, child); });
  return (condition.testsValues() || condition.op == Operator::Exists) &&
         std::ranges::count(stored, condition.field, &ColumnUse::Field::number) != 0;
}

void addSettled(ColumnUse& use, const Condition& condition) {
  if (condition.op == Operator::And) {
    for (const Condition& child : condition.children) addSettled(use, child);
  } else if (isSettledBy(use.tested, condition)) {
    use.conditions.push_back(&condition);
  } else {
    use.isWholeFilter = false;
  }
}

}  // namespace

ColumnUse::ColumnUse(const StripeHead& stripe, const Filter& filter, const FieldSet* sunkFields)
    : tested(storedAmong(stripe, filter.fields)),
      isWholeFilter(tested.size() == filter.fields.size()) {
  addSettled(*this, filter.root);
  if (sunkFields == nullptr) return;
  sunk = storedAmong(stripe, *sunkFields);
  if (sunk->size() != sunkFields->size()) sunk.reset();
}

Route ColumnUse::route(bool isTested) const {
  if (sunk && (isWholeFilter || !isTested)) return Route::Columns;
  return isTested && !conditions.empty() ? Route::Narrowed : Route::Records;
}

uint64_t ColumnUse::bytes() const {
  uint64_t total = 0;
  const auto add = [&](const std::vector<Field>& fields) {
    for (const Field& field : fields) total += field.piece != nullptr ? field.piece->size : 0;
  };
  add(tested);
  if (sunk) add(*sunk);
  return total;
}

}  // namespace cborseek
