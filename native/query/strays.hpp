#pragma once

#include "query/estimate.hpp"

namespace cborseek {

// Has the first few of these blocks read in which a tested field holds a value of a type that no
// condition compares it with, so that a watch finds it however rare it is.
void keepBlocksWithStrays(const Filter& filter, Summaries& summaries, Span numbers,
                          std::span<Estimate> estimates);

}  // namespace cborseek
