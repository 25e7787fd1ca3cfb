#pragma once

#include "query/prune.hpp"
#include "read/navigator.hpp"

namespace cborseek {

// Consecutive records that one thread reads.
struct Chunk {
  // The records' positions, or indexes into the picks if the part has picks. An array that
  // `endsAtBreak` may end before the span does.
  Span positions;
  Verdict verdict;
  // A record at or before the first, and its position.
  Place anchor;
  uint64_t anchorPosition;
  // A guess at the encoded size.
  uint64_t bytes;
  bool endsAtBreak = false;
  // The number of leading bytes that are tested record by record, without a raw search.
  uint64_t unsearched = 0;
  // These members are copied from the chunk's `Stretch`. The summaries live as long as the plan.
  Route route = Route::Records;
  size_t stripe = 0;
  const Summaries* summaries = nullptr;
};

// The chunks of a part that must be read, one after another. They are cut as they are asked for, so
// a log with no index is scanned only as far as they go. Not thread-safe.
class Plan {
 public:
  // `part` must outlive the plan.
  Plan(const Part& part, bool reverse);

  // The number of records, if that is known without a scan.
  std::optional<uint64_t> knownCount() const;

  // Does all that may take long before the first chunk: it asks the summaries, and scans up to the
  // range. With `exact` the records are counted first. `summaries` may be null.
  void prepare(const Filter& filter, std::shared_ptr<Summaries> summaries, const Needs& needs,
               Progress& progress, bool exact);
  const std::vector<Stretch>& stretches() const { return stretches_; }
  // Estimates the work of reading the chunks, in bytes.
  uint64_t cost() const;

  bool done() const { return current() == nullptr; }
  // Returns the next chunk, of about `bytes`. With `wholeStripes`, a chunk that columns serve is
  // made as long as possible, so that no other thread loads the same columns.
  std::optional<Chunk> next(uint64_t bytes, bool wholeStripes);
  // Goes back, so that the next chunk starts at this boundary between records, or at the start.
  void resumeAt(uint64_t boundary) { boundary_ = boundary; }
  void restart() { boundary_ = reverse_ ? kOpenEnd : 0; }

 private:
  uint64_t countUpTo(uint64_t end, Progress* progress = nullptr);
  void preparePicks(std::span<Pick> picks);
  const Stretch* current() const;
  Chunk cutPicks(Span left, uint64_t bytes);
  std::optional<Chunk> cutItems(Span left, uint64_t bytes);
  std::optional<Chunk> cutElements(Span left, uint64_t bytes);

  const Part& part_;
  Items& items_;
  bool reverse_;
  // For the elements of an array.
  std::unique_ptr<Navigator> navigator_;
  std::optional<Value> array_;
  uint64_t elementBytes_ = 1024;
  std::shared_ptr<Summaries> summaries_;
  std::vector<Stretch> stretches_;
  // The stretches of records that must be read.
  std::vector<Stretch> wanted_;
  // The boundary between the records that have been handed out and the rest.
  uint64_t boundary_ = 0;
};

}  // namespace cborseek
