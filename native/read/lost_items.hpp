#pragma once

#include "read/snapshot.hpp"

namespace cborseek {

// Adds to the error for a damaged zstd frame which of the log's items are unreadable as a result.
// Leaves any other error unchanged.
void nameLostItems(Error& error, const Snapshot& snapshot);

}  // namespace cborseek
