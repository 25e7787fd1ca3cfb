#pragma once

#include "read/identity.hpp"

namespace cborseek {

// A segment of a rotated log that has a successor, so that its name says how many records it has.
// A scan opens it on its own threads, when it gets there.
struct ClosedSegment {
  // Absolute paths to try in turn, since the segment may be moved into place or compressed at any
  // time.
  std::vector<std::string> names;
  std::shared_ptr<KnownFile> known;
  // Its path is not used.
  OpenOptions options;

  // Sets `name` to the one that it tries. Throws `ERR_EXPIRED` unless there are `records` records.
  std::shared_ptr<const Snapshot> open(uint64_t records, uint64_t first, std::string& name) const;
};

}  // namespace cborseek
