#pragma once

#include "read/snapshot.hpp"

namespace cborseek {

// A copy of a log's first records, attached to its snapshot. Sizes and offsets alone cannot tell an
// append from a file that was emptied and has grown back, as under logrotate's `copytruncate`.
class LogStart {
 public:
  explicit LogStart(const Snapshot& snapshot) : snapshot_(snapshot), bytes_(read()) {}

  // Throws `ERR_FILE_CHANGED` if most of the copied records now differ from the file. A few may
  // differ because of a poke. Takes constant time.
  void requireSame() const;

 private:
  std::vector<uint8_t> read() const;

  const Snapshot& snapshot_;
  std::vector<uint8_t> bytes_;
};

}  // namespace cborseek
