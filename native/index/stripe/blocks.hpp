#pragma once

#include "base/bytes.hpp"

namespace cborseek {

// A number of records within one block.
using BlockCount = uint16_t;

// The shortest run of records that a stripe describes by itself.
struct Block {
  // A trace id costs a probe of every block and a scan of one, which balance near this size.
  static constexpr uint64_t kMostItems = 512;
  // Large records end a block sooner.
  static constexpr uint64_t kEnoughBytes = uint64_t{1} << 20;

  // The positions of its records, and their bytes.
  Span items;
  Span bytes;

  bool full() const { return items.size() == kMostItems || bytes.size() >= kEnoughBytes; }
  // Returns the empty block that starts where this one ends.
  Block next() const { return {{items.end, items.end}, {bytes.end, bytes.end}}; }
};

}  // namespace cborseek
