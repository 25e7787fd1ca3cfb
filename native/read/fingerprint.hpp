#pragma once

#include "read/snapshot.hpp"

namespace cborseek {

// Knows a log again after it has been closed, also once it has grown or been compressed. It goes by
// the content, since inode numbers are used again, survive a copy, and on some mounts change.
class Fingerprint {
 public:
  // Constant time.
  explicit Fingerprint(const Snapshot& log);

  bool matches(const Snapshot& log) const;

 private:
  // The end of the records that were known.
  uint64_t end_;
  uint64_t hash_;
};

}  // namespace cborseek
