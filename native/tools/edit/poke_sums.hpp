#pragma once

#include "tools/edit/poke.hpp"

namespace cborseek {

// The writes that make a poke in a sealed file with page sums, such that a crash at any point
// leaves the old value, the new one, or pages that fail their checksums. Throws `ERR_DAMAGED`
// unless they are sound now.
std::vector<Poke> withSums(const Snapshot& file, const Poke& poke);

}  // namespace cborseek
