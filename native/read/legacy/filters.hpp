// The Bloom filters of older summaries, where each block's has a length of its own.
#pragma once

#include <map>

#include "index/stripe/field_summary.hpp"
#include "index/stripe/rows.hpp"

namespace cborseek::legacy {

class Filters final : public BlockFilters {
 public:
  // `rows` has no source if the summary holds the filters itself.
  Filters(size_t blocks, StoredRows rows) : places_(blocks), rows_(rows) {}

  // Reads what follows a block's ranges.
  void take(Unpacker& in, size_t block);
  // Call this after the last block.
  void arrange();

  void ruleOut(std::span<const BloomProbe> probes, Span blocks,
               std::span<uint8_t> out) const override;

 private:
  struct Place {
    // Its first line or, among rows, its number on its shelf.
    uint64_t start = 0;
    uint64_t lines = 0;
  };

  // The rows of all the filters of one length.
  struct Shelf {
    uint64_t offset = 0;
    uint64_t filters = 0;

    uint64_t lineBytes() const;
  };

  uint64_t passingRows(std::span<const BloomProbe> probes, Place place) const;

  std::vector<Place> places_;
  std::vector<BloomLine> lines_;
  std::map<uint64_t, Shelf> shelves_;
  StoredRows rows_;
};

}  // namespace cborseek::legacy
