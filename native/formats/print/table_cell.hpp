#pragma once

#include "cbor/value/roles.hpp"

namespace cborseek::print {

// Writes the values of one column of a table as a person reads them: times and levels as such,
// floats rounded, and text in quotes if it could pass for another value.
class TableCells {
 public:
  // The column is a field, or a metric such as `max:ts`. `rules` must outlive it.
  TableCells(std::string_view column, const ValueRules& rules);

  // Returns false, with nothing appended, for a value that is shown as it is stored.
  bool append(Buffer& out, const Scalar& value) const;

 private:
  bool appendInRole(Buffer& out, const Scalar& value) const;

  const TimeRules& times_;
  std::optional<Role> role_;
  RoleHint hint_;
};

}  // namespace cborseek::print
