#pragma once

#include "index/stripe/field_summary.hpp"

namespace cborseek {

// The ranges of one field's values in one block. It views the bytes of the values that it takes.
class BlockRanges {
 public:
  // The maximum size of a bound, and of a string that is tallied.
  static constexpr size_t kMostBytes = 64;

  // Declares that the values added next belong to `records` records.
  void startRecords(BlockCount records) {
    records_ = records;
    counted_ = 0;
  }
  void add(const Scalar& value);
  // As `add`, but text is not searched for a time.
  void widen(Family family, const Scalar& value);

  bool has(Family family) const { return ranges_.at(static_cast<size_t>(family)).records != 0; }
  // Returns false if a string has no short upper bound.
  bool pack(Buffer& out) const;

 private:
  std::array<FieldSummary::Range, kFamilies> ranges_{};
  BlockCount records_ = 0;
  // A bit for each family that has counted those records.
  unsigned counted_ = 0;
};

}  // namespace cborseek
