#include "index/anchors.hpp"

#include "base/error.hpp"

namespace cborseek {

uint64_t Anchors::countBefore(uint64_t offset) const {
  const auto passed =
      static_cast<uint64_t>(std::ranges::lower_bound(checkpoints_, offset) - checkpoints_.begin());
  uint64_t k = passed == 0 ? 0 : (passed - 1) * kCheckpointEvery;
  for (uint64_t anchor = size() == 0 ? offset : (*this)[k]; anchor < offset && ++k < size();)
    anchor += delta(k);
  return k;
}

std::vector<uint64_t> checkpointsOf(const Anchors& anchors, uint64_t end) {
  const uint64_t size = anchors.size();
  std::vector<uint64_t> checkpoints(divideUp(size, Anchors::kCheckpointEvery));
  if (size == 0) return checkpoints;
  uint64_t anchor = anchors[0];
  bool ascends = true;
  anchors.withType([&, deltas = anchors.deltas().data()]<class Delta>(Delta /*zero*/) {
    uint64_t k = 1;
    for (uint64_t& checkpoint : checkpoints) {
      checkpoint = anchor;
      for (const uint64_t stop = std::min(k + Anchors::kCheckpointEvery, size); k < stop; ++k) {
        const uint64_t before =
            std::exchange(anchor, anchor + load<Delta>(deltas + k * sizeof(Delta)));
        ascends &= anchor > before;
      }
    }
  });
  if (!ascends || anchor >= end)
    throw Error(code::kBadIndex, "its anchors do not ascend within the data");
  return checkpoints;
}

PositionList::PositionList(const Positions& stored, uint64_t end)
    : checkpoints_(checkpointsOf(stored.anchors, end)),
      count_(stored.count),
      stride_(stored.stride) {
  const Anchors& anchors = stored.anchors;
  if (anchors.size() == 0) return;
  untilAnchor_ = anchors.size() * stride_ - count_;

  if (anchors[0] == anchors.delta(0)) {
    deltas_.append(anchors.deltas());
    width_ = anchors.width();
    last_ = view().anchors[anchors.size() - 1];
  } else {
    // The stored deltas count from after a foreign header.
    checkpoints_ = {};
    for (uint64_t k = 0; k < anchors.size(); ++k) {
      const uint64_t anchor = k == 0 ? anchors[0] : last_ + anchors.delta(k);
      addAnchors({&anchor, 1});
    }
  }
}

void PositionList::extend(std::span<const uint64_t> anchors, uint64_t count) {
  addAnchors(anchors);
  count_ = count;
  untilAnchor_ = (stride_ - count % stride_) % stride_;
}

void PositionList::addAnchors(std::span<const uint64_t> offsets) {
  uint64_t allBits = 0;
  for (uint64_t last = last_; const uint64_t offset : offsets)
    allBits |= offset - std::exchange(last, offset);
  if (deltaWidth(allBits) > width_) widen(deltaWidth(allBits));

  const Anchors before = view().anchors;
  constexpr uint64_t kEvery = Anchors::kCheckpointEvery;
  for (size_t k = (kEvery - before.size() % kEvery) % kEvery; k < offsets.size(); k += kEvery)
    checkpoints_.append(offsets.subspan(k, 1));
  before.withType([&]<class Delta>(Delta /*zero*/) {
    uint8_t* next = deltas_.extend(offsets.size() * sizeof(Delta));
    for (const uint64_t offset : offsets) {
      store(next, static_cast<Delta>(offset - std::exchange(last_, offset)));
      next += sizeof(Delta);
    }
  });
}

void PositionList::widen(unsigned width) {
  const Anchors narrow = view().anchors;
  Buffer wide;
  for (uint64_t k = 0; k < narrow.size(); ++k) wide.appendLittle(narrow.delta(k), width);
  deltas_ = GrowingArray<uint8_t>(wide.view());
  width_ = width;
}

}  // namespace cborseek
