#pragma once

#include "query/estimate.hpp"

namespace cborseek {

// Forces a read of the first few blocks in which a tested field has a value of a type that no
// condition compares it with, so that a `Watch` sees such a value however rare it is.
void keepBlocksWithStrays(const Filter& filter, Summaries& summaries, Span numbers,
                          std::span<Estimate> estimates);

}  // namespace cborseek
