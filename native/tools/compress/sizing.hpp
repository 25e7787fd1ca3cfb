// What a compressed file's bytes are spent on.
#pragma once

#include "index/frame_writer.hpp"
#include "read/snapshot.hpp"

namespace cborseek {

// The content of each zstd frame of a file's data, such that samples of it compress to about 32
// KiB. A look-up reads that much, and a smaller frame would repeat too much of the one before.
uint64_t frameSizeFor(const Snapshot& file, int level);

// The index frame for a log whose data has compressed to `storedBytes`. It has the pieces of each
// stripe that fit a share of those, and none in a side file. Null if the log's own frame will do.
std::unique_ptr<FrameDraft> thinnedFrame(const Snapshot& log, uint64_t storedBytes, int level);

// The frame with whole stripes, for a log with a thinned one whose data has been copied to `plain`.
std::unique_ptr<FrameDraft> restoredFrame(const Snapshot& log, const File& plain,
                                          const std::string& plainPath);

}  // namespace cborseek
