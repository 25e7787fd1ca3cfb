// Sealed logs that were joined to others, as with `cat`. Such a file has no frame of its own, but
// the frame of each log still holds that log's checksums.
#pragma once

#include "base/progress.hpp"
#include "read/checksums.hpp"

namespace cborseek {

struct JoinedLog {
  // `frame.origin` is the offset at which the log starts in the file.
  Frame frame;
  ExtensionDirectory extensions;
  StoredSums sums;
  // Whether the frame matches its hash, so that its index can be used too.
  bool frameIsSound;
};

// Whether a whole frame lies anywhere from `begin` on. Linear in those bytes.
bool holdsFrame(const Source& content, uint64_t begin);

// The logs with checksums that lie from `begin` on, in order. An item must start at `begin`. Frames
// are found by their bytes, since damage can hide them from a scan. Linear in the file.
std::vector<JoinedLog> findJoinedLogs(const Source& content, uint64_t begin,
                                      Progress* progress = nullptr);

// The first page of these logs that fails its checksum. Linear in their data.
std::optional<Span> firstBadPage(const Source& content, std::span<const JoinedLog> logs);

}  // namespace cborseek
