// Bloom filters stored across: a row holds the same line of up to 64 filters, and then a hash. A
// look-up then reads one row of them, and not the filters.
#pragma once

#include "index/summary/bloom.hpp"
#include "storage/source.hpp"

namespace cborseek {

inline constexpr uint64_t kMostRowFilters = 64;

constexpr uint64_t rowBytes(uint64_t filters) {
  return filters * sizeof(BloomLine) + sizeof(uint64_t);
}

// Ends the row that starts at `offset` in `rows`.
void endRow(Buffer& rows, uint64_t offset, uint64_t salt = 0);

// Where the rows of one extension are.
struct StoredRows {
  const Source* source = nullptr;
  Span bytes;
  // Added to a row's offset, to make the seed of its hash.
  uint64_t salt = 0;

  // Just that row. Nothing if it is damaged, if an append has replaced it, or if it has yet to
  // come.
  std::optional<Window> row(uint64_t offset, uint64_t filters) const;
};

// A bit for each filter of a row that passes the probe.
uint64_t passingIn(ByteView row, const BloomProbe& probe);

}  // namespace cborseek
