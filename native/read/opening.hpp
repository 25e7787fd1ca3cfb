// Opens a file in the way that the user's `index` option asks for.
#pragma once

#include "read/snapshot.hpp"

namespace cborseek {

// `earlier` is a snapshot of the same log before it grew. `Verify` is linear in the data.
std::shared_ptr<const Snapshot> openSnapshot(std::shared_ptr<const Source> content,
                                             const OpenOptions& options,
                                             const Snapshot* earlier = nullptr);

// Throws `ERR_BAD_INDEX` unless the dictionary and the references in the frame of `file` are those
// of `data`, whose record definitions are all in `found`.
void checkDefinitions(const Catalogue& file, const Frame& frame, Reader& data, Definitions& found);

}  // namespace cborseek
