#pragma once

#include "read/snapshot.hpp"

namespace cborseek {

// The records that one scan reads: the items of a log, or the elements of an array.
struct RecordList {
  std::shared_ptr<const Snapshot> snapshot;
  std::vector<uint64_t> structuralTags;
  std::optional<Place> array;
  // The offset of the top-level item that holds `array`.
  uint64_t item = 0;
};

}  // namespace cborseek
