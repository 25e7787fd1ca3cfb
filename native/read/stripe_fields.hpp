#pragma once

#include "cbor/value/fields.hpp"
#include "index/stripe/head.hpp"

namespace cborseek {

// The stored path whose pieces describe a field of a query, in one stripe.
struct FieldSource {
  // No record has the field. `path` is then empty.
  bool isAbsent = false;
  std::string_view path{};
  // For a role: how the stored value is read, where that is sure.
  RoleHint hint{};
  // For a role: whether a record that lacks the path has no other field to try.
  bool isSole = true;
};

// Returns nothing if the stripe's list of paths does not determine the source. The result points
// into `stripe` and `fields`.
std::optional<FieldSource> sourceIn(const StripeHead& stripe, const FieldSet& fields, size_t field);

}  // namespace cborseek
