// Rules out the blocks that cannot have one of the first rows in an order.
#pragma once

#include "query/estimate.hpp"

namespace cborseek {

// Describes a top-N query, which wants only the matches that sort first by one field.
struct Leaders {
  const FieldSet* fields;
  size_t field;
  bool descending;
  uint64_t count;
};

// Sets a block's estimate to none if all its values sort after enough certain matches. `estimates`
// belong to the blocks in `numbers`, which hold the records of `range`.
void ruleOutFollowers(const Leaders& leaders, Summaries& summaries, Span numbers, Span range,
                      std::span<Estimate> estimates);

}  // namespace cborseek
