#pragma once

#include "query/column_reader.hpp"
#include "query/feeder.hpp"
#include "query/raw_search.hpp"
#include "query/record_ends.hpp"

namespace cborseek {

// Takes the records of a chunk through the engine, a batch at a time: it finds their bounds, fills
// the vectors of a filter, narrows the selection, and feeds a sink. One thread keeps it for all the
// chunks that it reads of a part.
class Matches {
 public:
  // The arguments must outlive this object.
  Matches(const Part& part, const Filter& filter, const FieldSet& wanted, Layouts& layouts,
          Watch& watch, bool reverse);

  const Part& part() const { return part_; }

  // Feeds the matches in the scan's order. If the intake stops, it returns the boundary between
  // records at which to go on. The matches before a bad record are fed before it throws.
  std::optional<uint64_t> feed(const Chunk& chunk, Sink::Intake& intake);
  // Adds the position of the record that was being read.
  void locate(Error& error) const;

 private:
  static constexpr uint64_t kNever = UINT64_MAX;

  template <class Take>
  void forEachBatch(Take take);
  void startChunk();
  void startRecords(uint64_t offset);
  void findCandidates(const ColumnUse& use);
  bool sift();
  void narrowByCells(const ColumnUse& use);
  void gather();
  void gatherRecords();
  void gatherCandidates();
  uint64_t endWithoutLayout();
  void select();
  void leap();
  void noteFailure();

  const Part& part_;
  const Filter& filter_;
  Watch& watch_;
  bool reverse_;
  Resolver resolver_;
  Feeder feeder_;
  Batch& batch_;
  Vectors tested_;

  Chunk chunk_{};
  Route route_ = Route::Records;
  // Whether the rows of a batch have yet to meet the filter.
  bool isUntested_ = false;
  // The position of the next record.
  uint64_t position_ = 0;
  uint64_t offset_ = 0;
  // The error of the first bad record, thrown after the matches before it have been fed.
  std::exception_ptr failure_;
  uint64_t failedAt_ = kNever;

  ColumnReader columns_;
  // The positions in the chunk that columns have not ruled out, of which the next one is last.
  std::vector<uint64_t> candidates_;
  // The number of chunks to scan in full before columns are tried again.
  unsigned rest_ = 0;

  RecordEnds ends_;
  RawSearch search_;
  // Records that start past this offset are worth a leap.
  uint64_t leapFrom_ = kNever;
  // No record that ends by this offset can match.
  uint64_t clearUntil_ = 0;
  // The last anchor of the chunk, and how the leaps have gone.
  uint64_t searchEnd_ = 0;
  uint64_t leaps_ = 0;
  uint64_t leapt_ = 0;
};

}  // namespace cborseek
