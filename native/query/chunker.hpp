#pragma once

#include <functional>

#include "read/navigator.hpp"
#include "query/plan.hpp"

namespace cborseek {

// Consecutive records that one thread reads.
struct Chunk {
  // An array of indefinite length may end before they do.
  Span positions;
  Verdict verdict;
  // A record at or before the first, and its position.
  Place anchor;
  uint64_t anchorPosition;
  // A guess at the encoded size.
  uint64_t bytes;
};

// Cuts what a plan reads into chunks, from the index where there is one. A log with no index is
// scanned only as far as the chunks go. Not thread-safe.
class Chunker {
 public:
  // `checkpoint` is called between the steps of a long scan, and may throw to end it.
  Chunker(const RecordList& records, bool reverse, std::function<void()> checkpoint);

  // The number of records, if that is known without a scan.
  std::optional<uint64_t> knownCount() const;
  // The lesser of `end` and the number of records. It scans that far, and throws damage on the way.
  uint64_t countUpTo(uint64_t end);
  // The average size of a log's records, as far as they are known.
  uint64_t recordBytes() const;
  bool endsAtBreak() const { return array_ && array_->indefinite; }

  // In reverse, the plan must not go past the last record.
  void follow(const Plan& plan);
  bool done() const { return current() == nullptr; }
  // The next chunk, of about `bytes`.
  std::optional<Chunk> next(uint64_t bytes);
  // Goes back, so that the next chunk starts at this boundary between records.
  void resumeAt(uint64_t boundary) { boundary_ = boundary; }

 private:
  const Stretch* current() const;
  std::optional<Chunk> cutItems(Span left, uint64_t bytes);
  std::optional<Chunk> cutElements(Span left, uint64_t bytes);

  Items& items_;
  bool reverse_;
  std::function<void()> checkpoint_;
  // For the elements of an array.
  std::unique_ptr<Navigator> navigator_;
  std::optional<Value> array_;
  uint64_t elementBytes_ = 1024;
  Plan stretches_;
  // Between the records that have been handed out and those that have not.
  uint64_t boundary_ = 0;
};

}  // namespace cborseek
