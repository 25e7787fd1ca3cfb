#pragma once

#include "tools/edit/poke.hpp"

namespace cborseek {

// The writes that make a poke in a sealed file with page sums, such that its pages are sound to a
// reader or after a crash at any point between them. Throws `ERR_DAMAGED` unless they are so now.
std::vector<Poke> withSums(const Snapshot& file, const Poke& poke);

}  // namespace cborseek
