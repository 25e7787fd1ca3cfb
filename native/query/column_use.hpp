// Which of a stripe's stored columns can serve a query.
#pragma once

#include "query/filter.hpp"
#include "read/stripe_fields.hpp"

namespace cborseek {

// How some records get to a sink.
enum class Route : uint8_t {
  // Each is read.
  Records,
  // Columns rule most out, and the others are read.
  Narrowed,
  // Columns give all that the filter and the sink need.
  Columns,
};

struct ColumnUse {
  struct Field {
    size_t number;
    FieldSource source;
    // Null if the field is absent.
    const StripePiece* piece;
  };

  // `sunkFields` has the sink's fields, or is null if the sink needs more than their cells.
  ColumnUse(const StripeHead& stripe, const Filter& filter, const FieldSet* sunkFields);

  // `isTested` is whether the records must meet the filter.
  Route route(bool isTested) const;
  uint64_t bytes() const;

  std::vector<Field> tested;
  // The parts of the filter that those settle, each of which a match must meet.
  std::vector<const Condition*> conditions;
  bool isWholeFilter = true;
  // Nothing unless they are all there.
  std::optional<std::vector<Field>> sunk;
};

}  // namespace cborseek
