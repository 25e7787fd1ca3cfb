#pragma once

#include <vector>

#include "base/buffer.hpp"
#include "base/compiler.hpp"
#include "base/growing_array.hpp"

namespace cborseek {

// The offsets of every s-th entry of a container or a log, held as boring stores them: deltas of 1,
// 2, 4 or 8 bytes. Absolute checkpoints bound the sum that a look-up needs. A view.
class Anchors {
 public:
  static constexpr uint64_t kCheckpointEvery = 16;

  Anchors() = default;
  // `checkpoints[j]` is anchor `j * kCheckpointEvery`. A short run needs none.
  Anchors(ByteView deltas, unsigned width, uint64_t base,
          std::span<const uint64_t> checkpoints = {})
      : deltas_(deltas), checkpoints_(checkpoints), base_(base), width_(width) {}

  uint64_t size() const { return deltas_.size() >> std::countr_zero(width_); }
  unsigned width() const { return width_; }
  ByteView deltas() const { return deltas_; }

  uint64_t delta(uint64_t k) const { return sum({k, k + 1}); }

  uint64_t operator[](uint64_t k) const {
    if (checkpoints_.empty()) return base_ + sum({0, k + 1});
    return checkpoints_[k / kCheckpointEvery] + sum({k - k % kCheckpointEvery + 1, k + 1});
  }

  // Returns the number of anchors before `offset`, in logarithmic time.
  uint64_t countBefore(uint64_t offset) const;

  // Calls `use` with a zero of the deltas' type.
  template <class Use>
  CBORSEEK_INLINE auto withType(Use use) const {
    switch (width_) {
      case 1: return use(uint8_t{});
      case 2: return use(uint16_t{});
      case 4: return use(uint32_t{});
      default: return use(uint64_t{});
    }
  }

 private:
  uint64_t sum(Span range) const {
    return withType([&]<class Delta>(Delta /*zero*/) {
      uint64_t total = 0;
      for (uint64_t k = range.begin; k < range.end; ++k)
        total += load<Delta>(&deltas_[k * sizeof(Delta)]);
      return total;
    });
  }

  ByteView deltas_;
  std::span<const uint64_t> checkpoints_;
  uint64_t base_ = 0;
  unsigned width_ = 1;
};

// Where the entries of one container or log are: anchor k is entry `k * stride`. A view.
struct Positions {
  Anchors anchors;
  uint64_t count = 0;
  uint64_t stride = 1;
};

// The narrowest width that boring allows for a delta. Its 4-byte deltas are signed.
constexpr unsigned deltaWidth(uint64_t delta) {
  return delta <= UINT8_MAX ? 1 : delta <= UINT16_MAX ? 2 : delta <= INT32_MAX ? 4 : 8;
}

// The checkpoints of a run. Throws `ERR_BAD_INDEX` unless its anchors ascend and lie before `end`.
std::vector<uint64_t> checkpointsOf(const Anchors& anchors, uint64_t end);

// Positions that grow by one entry at a time, in amortized constant time. A copy takes constant
// time too, so that a reader of a growing log pays only for what is new.
class PositionList {
 public:
  explicit PositionList(uint64_t stride) : stride_(stride) {}
  // Takes over stored positions, whose anchors lie before `end`.
  PositionList(const Positions& stored, uint64_t end);

  void add(uint64_t offset) {
    if (untilAnchor_ == 0) {
      addAnchors({&offset, 1});
      untilAnchor_ = stride_;
    }
    --untilAnchor_;
    ++count_;
  }

  // Grows the list to `count` entries. `anchors` are the anchors among the new entries.
  void extend(std::span<const uint64_t> anchors, uint64_t count);

  uint64_t count() const { return count_; }
  uint64_t stride() const { return stride_; }
  // The first delta counts from offset 0. Valid until the next `add`.
  Positions view() const {
    return {Anchors(deltas_.view(), width_, 0, checkpoints_.view()), count_, stride_};
  }

 private:
  void addAnchors(std::span<const uint64_t> offsets);
  void widen(unsigned width);

  GrowingArray<uint8_t> deltas_;
  GrowingArray<uint64_t> checkpoints_;
  unsigned width_ = 1;
  uint64_t last_ = 0;
  uint64_t count_ = 0;
  uint64_t stride_;
  uint64_t untilAnchor_ = 0;
};

}  // namespace cborseek
