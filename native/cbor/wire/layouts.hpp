#pragma once

#include "cbor/wire/layout_trie.hpp"

namespace cborseek {

// Learns the layouts of records, which tend to repeat their keys, and then skips a record in a few
// 32-byte comparisons. It makes all the checks that the skipper does. One per thread.
class Layouts {
 public:
  // Longer records are left to the skipper, which an index can help.
  static constexpr size_t kLongestRecord = size_t{16} << 10;

  // A place that is the same in all records of one layout.
  struct Spot {
    uint16_t step;
    uint16_t distance;
  };

  // A record that has a known layout. Valid until the next run starts.
  struct Fit {
    size_t offsetOf(Spot spot) const { return size_t{starts[spot.step]} + spot.distance; }
    // Returns the spot of the record, or of a value that is not inside an `isOpaque` value.
    Spot spotOf(size_t offset) const;

    // Where each step of its walk began.
    const uint16_t* starts;
    uint16_t steps;
    uint16_t size;
    // Layouts are numbered anew in each generation.
    uint16_t layout;
    bool mayHaveTags;
    // Whether it may have maps that its layout says nothing of.
    bool mayHideMaps;
  };

  // A walk prefetches the bytes `ahead` of it.
  explicit Layouts(uintptr_t ahead) : ahead_(ahead) {}

  // Whether to try layouts on the next record. They are off at first, so that a short job pays
  // nothing, and stay off for longer each time the records prove too varied.
  CBORSEEK_INLINE bool awake() {
    if (rest_ == 0) [[likely]]
      return true;
    --rest_;
    return false;
  }

  bool resting() const { return rest_ != 0; }

  // Forgets the fits so far, and takes in what has been learnt from records that had none.
  void startRun() {
    fitted_ = started_ = 0;
    if (isOutdated_) [[unlikely]]
      update();
  }
  // Whether a new run must start before another record can be fitted.
  bool isRunFull() const {
    return isOutdated_ || fitted_ == kLongestRun ||
           started_ > kMostStarts - LayoutTrie::kLongestPath;
  }

  // Some of the records that `bytes` start with, up to the first with no known layout: at most
  // `count`, and none but the first that starts at or past `stop`. Work on a run of records
  // overlaps in the processor, where work between two walks would wait for each.
  std::span<const Fit> extendRun(ByteView bytes, uint64_t count, uint64_t stop = UINT64_MAX);
  // As `extendRun`, in a new run.
  std::span<const Fit> fit(ByteView bytes, uint64_t count) {
    startRun();
    return extendRun(bytes, count);
  }

  // The generation number, which is unique among all sets of layouts in the process.
  uint64_t generation() const { return generation_; }
  // Starts a new generation, which voids what has been worked out for each layout.
  void renumber();
  // Whether the record's layout says nothing of the value at this offset.
  bool isOpaque(const Fit& fit, size_t offset) const;

 private:
  static constexpr unsigned kDeepest = 6;
  static constexpr size_t kLongestRun = 256;
  static constexpr size_t kMostStarts = 8 * LayoutTrie::kLongestPath;

  bool walk(ByteView window, uint16_t* starts, Fit& fit) const;
  void miss(ByteView bytes);
  void update();
  void startOver();

  uintptr_t ahead_;
  std::vector<LayoutStep> steps_;
  std::vector<Fit> run_;
  std::vector<uint16_t> starts_;
  // How many entries of `run_` and `starts_` the current run has used.
  size_t fitted_ = 0;
  size_t started_ = 0;
  uint64_t generation_ = 0;
  bool isOutdated_ = false;

  LayoutTrie trie_{kDeepest};
  uint64_t rest_ = 16;
  unsigned attempts_ = 0;
  // Counts since the last review.
  uint64_t fits_ = 0;
  uint64_t misses_ = 0;
  // The misses since the trie came to know more than the steps.
  uint64_t overdue_ = 0;
};

}  // namespace cborseek
