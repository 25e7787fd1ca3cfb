// Which of a stripe's stored columns can serve a query.
#pragma once

#include "query/filter.hpp"
#include "read/stripe_fields.hpp"

namespace cborseek {

// How some records get to a sink.
enum class Route : uint8_t {
  // Every record is read.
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

  // Chooses the route. `isTested` says whether the records must meet the filter.
  Route route(bool isTested) const;
  uint64_t bytes() const;

  std::vector<Field> tested;
  // The conditions that the columns can decide. A match must meet every one.
  std::vector<const Condition*> conditions;
  bool isWholeFilter = true;
  // The columns of the sink's fields, or nothing unless the stripe can supply them all.
  std::optional<std::vector<Field>> sunk;
};

}  // namespace cborseek
