#pragma once

#include "cbor/batch/vectors.hpp"
#include "query/packed_test.hpp"
#include "query/plan.hpp"

namespace cborseek {

// Fills batches from the columns of one stripe after another. One per thread and part.
class ColumnReader final : public StoredRecords {
 public:
  // The arguments must outlive it.
  ColumnReader(const Part& part, const Filter& filter, const FieldSet& sunk)
      : part_(part), filter_(filter), sunk_(sunk) {}

  // Loads what a chunk's route needs. Null if a column cannot be had.
  const ColumnUse* open(const Chunk& chunk);
  // Starts a batch with the first of these positions within the part, and returns how many it has.
  size_t start(Batch& batch, Resolver& resolver, Span positions);
  // Drops rows of that batch that fail the use's conditions, where their packed values tell.
  // Returns whether all that are left meet them.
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

  // Of the open stripe.
  const Summaries* summaries_ = nullptr;
  size_t stripe_ = 0;
  std::optional<ColumnUse> use_;
  // By piece, where null stands for an absent field.
  std::map<const StripePiece*, std::unique_ptr<const StoredColumn>> columns_;
  std::map<const Condition*, PackedTest> tests_;

  // Of the batch: its block in the stripe, and its first record in that.
  size_t block_ = 0;
  size_t first_ = 0;
  // Of this thread's records so far.
  uint64_t started_ = 0;
  uint64_t read_ = 0;
};

}  // namespace cborseek
