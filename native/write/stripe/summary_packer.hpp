#pragma once

#include <map>

#include "index/stripe/rows.hpp"
#include "write/stripe/block_ranges.hpp"
#include "write/stripe/field_values.hpp"

namespace cborseek {

// Makes the summary of one field of a stripe, and on request its Bloom filters.
class SummaryPacker {
 public:
  // A block with up to `mostTallies` values lists them. `values` must outlive it.
  SummaryPacker(const FieldValues& values, std::span<const Block> blocks, size_t mostTallies);

  Buffer takeSummary() { return std::move(out_); }

  // Whether filters would rule out blocks that the summary does not.
  bool wantsFilters() const { return scattered_ > drifting_; }
  // Whether the filters would hold text or bytes.
  bool hasStrings() const { return hasStrings_; }
  bool hasFloats() const { return hasFloats_; }
  FilterRows emptyFilters(uint64_t bitsPerValue) const { return {filtered_, bitsPerValue}; }
  void fill(FilterRows& filters);

 private:
  struct Use {
    ValueCode code;
    BlockCount records;
  };

  bool countUses(const FieldValues::Part& part);
  bool packTallies(size_t block, uint64_t missing);
  bool packRanges(size_t block, const FieldValues::Part& part, uint64_t missing);
  bool addNumbers(const FieldValues::Part& part, BlockRanges& ranges);
  void startEntry(SummaryForm form, uint64_t missing, bool singles);

  const FieldValues& values_;
  const size_t mostTallies_;
  Buffer out_;
  // The number of each value that tallies have named, by normal form, and the size of them all.
  std::map<std::string, uint32_t, std::less<>> numbers_;
  size_t definedBytes_ = 0;

  // The entries of the dictionary that the current block has.
  std::vector<Use> uses_;
  std::vector<BlockCount> counts_;

  // How many values go into each block's filter. One with none passes everything.
  std::vector<uint64_t> filtered_;
  // Counts of the blocks that have ranges, which `wantsFilters` compares.
  size_t scattered_ = 0;
  size_t drifting_ = 0;
  bool hasStrings_ = false;
  bool hasFloats_ = false;
};

}  // namespace cborseek
