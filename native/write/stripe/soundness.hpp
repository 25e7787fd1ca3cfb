// Compares what stripes say with the records that they describe.
#pragma once

#include "base/progress.hpp"
#include "read/snapshot.hpp"

namespace cborseek {

// An `ERR_BAD_INDEX` for each piece that is damaged, or that could make a query give another answer
// than a scan. A writer is free to say less than it could. Pieces whose side file is gone are no
// fault. It looks in the frame even if the index was refused or ignored.
std::vector<Error> faultsInStripes(const Snapshot& log, Progress* progress = nullptr);

// Throws the first error of `faultsInStripes`, or the first fault in an older format's blocks.
void requireSoundStripes(const Snapshot& file);

}  // namespace cborseek
