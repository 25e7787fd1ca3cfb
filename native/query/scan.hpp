#pragma once

#include <deque>

#include "base/thread.hpp"
#include "query/chunker.hpp"
#include "query/record_ends.hpp"

namespace cborseek {

struct ScanOptions {
  bool reverse = false;
  size_t threads = 1;
  // The bytes of the largest chunk. The first ones are smaller, so that first rows come soon.
  uint64_t grain = uint64_t{1} << 20;
};

class ScanThread;

// Reads the records of one list that a filter matches, on as many threads as the work repays. It
// goes in rounds, and between two rounds it has no thread.
class Scan {
 public:
  // `filter` and `cancelled` must outlive the scan.
  Scan(RecordList records, const Filter& filter, Span range, ScanOptions options,
       const std::atomic<bool>& cancelled);

  // Plans the scan, unless that has been done. With `exact` the records are counted first.
  const Plan& plan(Groups* groups, Progress& progress, bool exact = false);
  // Whether all of the scan takes so little time that the event loop can wait for it.
  bool isSmall(Groups* groups);

  // One round of a planned scan: runs `body` on this thread and on helpers, until the chunks run
  // out or a thread calls `pause`. Chunks are handed out in order, and each is finished. It throws
  // the error of the earliest chunk that has one.
  void run(const FieldSet& wanted, Progress& progress,
           const std::function<void(ScanThread&)>& body);
  void pause();
  void resumeAt(uint64_t boundary) { chunker_.resumeAt(boundary); }

  bool done() const { return chunker_.done(); }
  bool reverse() const { return options_.reverse; }
  // The bytes that have been handed out.
  uint64_t bytes() const { return bytes_.load(std::memory_order_relaxed); }

 private:
  friend class ScanThread;

  // What the threads of a round share, under `mutex_`.
  struct Round {
    const FieldSet& wanted;
    const std::function<void(ScanThread&)>& body;
    std::deque<Thread> helpers{};
    size_t chunks = 0;
    bool paused = false;
    std::exception_ptr failure{};
    size_t failedChunk = SIZE_MAX;
  };

  void work();
  bool claim(ScanThread& thread);
  void checkpoint() const;

  RecordList records_;
  const Filter& filter_;
  Span range_;
  ScanOptions options_;
  const std::atomic<bool>& cancelled_;
  Chunker chunker_;
  std::optional<Plan> plan_;
  std::atomic<uint64_t> bytes_ = 0;
  bool advised_ = false;
  Progress* progress_ = nullptr;
  std::mutex mutex_;
  Round* round_ = nullptr;
};

// One thread's part in a round.
class ScanThread {
 public:
  ScanThread(Scan& scan, const FieldSet& wanted)
      : scan_(scan),
        resolver_(scan.records_.snapshot->resolver()),
        tested_(scan.filter_.fields, scan.records_.structuralTags),
        wanted_(wanted, scan.records_.structuralTags) {}

  // Takes another chunk, if the round has one.
  bool next() { return scan_.claim(*this); }
  const Chunk& chunk() const { return chunk_; }
  // Counts the chunks of a round.
  size_t number() const { return number_; }

  // The wanted fields of the record being visited.
  FieldReader& fields() { return wanted_; }

  // Calls `visit(position, place)` for each match of the chunk, in ascending order, for as long as
  // it returns true.
  template <class Visit>
  void forEachMatch(Visit visit) {
    Reader& in = resolver_.reader();
    const Condition* test = chunk_.verdict == Verdict::Maybe ? &scan_.filter_.root : nullptr;
    const bool endsAtBreak = scan_.chunker_.endsAtBreak();
    Place place = firstPlace();
    for (position_ = chunk_.positions.begin; position_ < chunk_.positions.end; ++position_) {
      if (endsAtBreak && in.byte(place.offset) == kBreak) return;
      enter(place);
      const uint64_t end = read(test != nullptr ? tested_ : wanted_, place);
      if (test == nullptr || test->holds(tested_)) {
        if (test != nullptr) wanted_.look(resolver_, place);
        if (!visit(position_, place)) return;
      }
      place.offset = end;
    }
  }

  // Comes back to a match, for its `fields`.
  void revisit(uint64_t position, Place place) {
    position_ = position;
    enter(place);
    wanted_.look(resolver_, place);
  }

  // The error in flight, with the position of its record.
  std::exception_ptr locatedError() const;

 private:
  friend class Scan;

  // How many records pass between two attempts to find ends ahead.
  static constexpr uint64_t kRetryEvery = 16;

  // Notes the record's fields, and returns its end.
  CBORSEEK_INLINE uint64_t read(FieldReader& fields, Place record) {
    if (ends_.empty() && position_ % kRetryEvery == 0) [[unlikely]]
      findEnds(fields, record);
    if (ends_.empty()) return fields.read(resolver_, record);
    fields.look(resolver_, record);
    return ends_.take();
  }

  void findEnds(FieldReader& fields, Place record);
  Place firstPlace();
  void enter(Place place) {
    resolver_.enter(scan_.records_.array ? scan_.records_.item : place.offset);
  }

  Scan& scan_;
  Resolver resolver_;
  FieldReader tested_;
  FieldReader wanted_;
  RecordEnds ends_;
  Chunk chunk_{};
  size_t number_ = 0;
  uint64_t position_ = 0;
};

}  // namespace cborseek
