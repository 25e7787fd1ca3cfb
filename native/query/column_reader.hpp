#pragma once

#include "cbor/batch/vectors.hpp"
#include "query/packed_test.hpp"
#include "query/plan.hpp"

namespace cborseek {

// Fills batches from the columns of one stripe after another. One per thread and part.
class ColumnReader final : public StoredRecords {
 public:
  // The arguments must outlive the reader.
  ColumnReader(const Part& part, const Filter& filter, const FieldSet& sunk)
      : part_(part), filter_(filter), sunk_(sunk) {}

  // Loads the columns that a chunk's route needs. Returns null if one is unavailable.
  const ColumnUse* open(const Chunk& chunk);
  // Starts a batch at the first of `positions`, which count within the part. Returns its row count.
  size_t start(Batch& batch, Resolver& resolver, Span positions);
  // Drops the batch's rows whose packed values fail the `ColumnUse`'s conditions. Returns whether
  // all remaining rows are known to meet the conditions.
  bool sift(Selection& rows);
  // Whether so many records have been read for their cells that a scan of them would be quicker.
  bool isOutpaced() const;

  void fill(Vectors& vectors) override;
  Span locate(uint64_t position, bool isRead) override;

 private:
  bool load(const std::vector<ColumnUse::Field>& fields);

  const Part& part_;
  const Filter& filter_;
  const FieldSet& sunk_;
  std::unique_ptr<Navigator> navigator_;

  // The summaries that list the open stripe.
  const Summaries* summaries_ = nullptr;
  size_t stripe_ = 0;
  std::optional<ColumnUse> use_;
  // The loaded columns, by piece. A null key stands for an absent field.
  std::map<const StripePiece*, std::unique_ptr<const StoredColumn>> columns_;
  std::map<const Condition*, PackedTest> tests_;

  // The batch's block within the stripe, and its first record within that block.
  size_t block_ = 0;
  size_t first_ = 0;
  // Counts of the records that this thread has handled so far.
  uint64_t started_ = 0;
  uint64_t read_ = 0;
};

}  // namespace cborseek
