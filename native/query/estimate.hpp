// What summaries say about a filter, before any record is read.
#pragma once

#include "query/filter.hpp"
#include "read/summaries.hpp"

namespace cborseek {

// Bounds on how many records of a block match. The block's answer is "none" if `most` is 0, "all"
// if `least` is its size, and otherwise "maybe"; even then the count is known if the two are equal.
struct Estimate {
  BlockCount least;
  BlockCount most;
};

// Returns an estimate for each of `blocks`. Linear in the blocks and in the size of the filter.
std::vector<Estimate> estimate(const Filter& filter, Summaries& summaries, Span blocks);

}  // namespace cborseek
