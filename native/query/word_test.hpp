#pragma once

#include "query/estimate.hpp"

namespace cborseek {

// Sets to none the estimates of the blocks, from `first` on, that lack a word which every match of
// a test of the field at `path` holds whole.
void ruleOutByWords(const Condition& test, std::string_view path, Summaries& summaries,
                    uint64_t first, std::span<Estimate> estimates);

}  // namespace cborseek
