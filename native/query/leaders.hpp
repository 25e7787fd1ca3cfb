// Rules out the blocks that cannot have one of the first rows in an order.
#pragma once

#include "query/estimate.hpp"

namespace cborseek {

// Only so many matches are wanted: those that come first by one field.
struct Leaders {
  const FieldSet* fields;
  size_t field;
  bool descending;
  uint64_t count;
};

// `estimates` are of the blocks with these `numbers`, which have the records of `range`. It sets to
// none those of blocks whose every value sorts after enough values that are sure to match.
void ruleOutFollowers(const Leaders& leaders, Summaries& summaries, Span numbers, Span range,
                      std::span<Estimate> estimates);

}  // namespace cborseek
