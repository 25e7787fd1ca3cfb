#pragma once

#include "read/identity.hpp"

namespace cborseek {

// A segment of a rotated log that has a successor, so the segment names determine its record count.
// A scan opens the segment lazily, on the scan's own threads.
struct ClosedSegment {
  // Absolute paths to try in turn, since the segment may be moved into place or compressed at any
  // time.
  std::vector<std::string> names;
  std::shared_ptr<KnownFile> known;
  // `options.path` is ignored.
  OpenOptions options;

  // Opens the segment and sets `name` to the path last tried. Throws `ERR_EXPIRED` unless the
  // segment has `records` records.
  std::shared_ptr<const Snapshot> open(uint64_t records, uint64_t first, std::string& name) const;
};

}  // namespace cborseek
