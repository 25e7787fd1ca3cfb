// Compares checksums and summaries with the data that they describe.
#pragma once

#include "read/summaries.hpp"

namespace cborseek {

// Empty where the frame has no checksums, or where all is well.
struct BlockReport {
  // The frame has checksums, but they are damaged or belong to other data.
  bool unreadable = false;
  // The blocks whose bytes do not have their checksum, in order.
  std::vector<Block> mismatched;
  // The fields whose summaries are damaged, or differ from the records. They are compared only if
  // every checksum matches.
  std::vector<std::string> staleFields;
};

// Linear in the data. It looks in the frame even if the index was refused or ignored.
BlockReport checkBlocks(const Snapshot& file, Progress* progress = nullptr);

// Throws `ERR_BAD_INDEX` for the first thing that `checkBlocks` finds.
void requireFreshBlocks(const Snapshot& file);

}  // namespace cborseek
