#pragma once

#include "query/estimate.hpp"

namespace cborseek {

// Sets to none the estimate of each block, from `first` on, that lacks a whole word which every
// match of `test` on the field at `path` must contain.
void ruleOutByWords(const Condition& test, std::string_view path, Summaries& summaries,
                    uint64_t first, std::span<Estimate> estimates);

}  // namespace cborseek
