// Transposed Bloom filters: a row holds the same line of up to 64 filters, and then a hash. A
// look-up therefore reads one row instead of every filter.
#pragma once

#include <vector>

#include "index/stripe/bloom.hpp"
#include "storage/source.hpp"

namespace cborseek {

inline constexpr uint64_t kMostRowFilters = 64;

constexpr uint64_t rowBytes(uint64_t filters) {
  return filters * sizeof(BloomLine) + sizeof(uint64_t);
}

// Where the rows of some filters are.
struct StoredRows {
  const Source* source = nullptr;
  Span bytes;
  // Added to a row's offset, to make the seed of its hash.
  uint64_t salt = 0;

  // Reads a single row. Returns nothing if the row is damaged, was replaced by an append, or has
  // not been fetched yet.
  std::optional<Window> row(uint64_t offset, uint64_t filters) const;
};

// A bit for each filter of a row that passes the probe.
uint64_t passingIn(ByteView row, const BloomProbe& probe);

// The equally long filters of up to 64 blocks.
struct FilterGroup {
  // A bit for each block whose filter passes one of the probes, which are in the order of their
  // hashes.
  uint64_t passing(std::span<const BloomProbe> probes) const;
  uint64_t passing(uint64_t hash) const { return passing(std::array{BloomProbe(hash)}); }

  // The numbers of the blocks.
  Span blocks;
  uint64_t lines;
  StoredRows rows;
  // For word filters of version 1: a bit for each block whose filter says nothing, and for each
  // that has numbers.
  uint64_t unknown = 0;
  std::optional<uint64_t> numbered{};
};

// Makes the filters of one group.
class FilterRows {
 public:
  // `counts` has about how many different values each block has.
  FilterRows(std::span<const uint64_t> counts, uint64_t bitsPerValue);

  uint64_t size() const { return lines_ * rowBytes(blocks_); }

  void add(size_t block, uint64_t hash);
  // Makes a block's filter pass everything.
  void fill(size_t block);
  // Appends the rows, and returns their salt.
  uint64_t pack(Buffer& out);

 private:
  BloomLine& lineOf(size_t block, size_t line) {
    filters_.resize(lines_ * blocks_);
    return filters_[block * lines_ + line];
  }

  size_t blocks_;
  size_t lines_;
  std::vector<BloomLine> filters_;
};

}  // namespace cborseek
