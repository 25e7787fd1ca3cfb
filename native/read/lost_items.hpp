#pragma once

#include "read/snapshot.hpp"

namespace cborseek {

// Adds to the error of a compressed frame which items of a log cannot be read for it. Leaves any
// other error as it is.
void nameLostItems(Error& error, const Snapshot& snapshot);

}  // namespace cborseek
