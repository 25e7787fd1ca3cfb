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
  std::vector<uint64_t> checkpoints;
  checkpoints.reserve(divideUp(anchors.size(), Anchors::kCheckpointEvery));
  uint64_t anchor = 0;
  for (uint64_t k = 0, size = anchors.size(); k < size; ++k) {
    const uint64_t next = k == 0 ? anchors[0] : anchor + anchors.delta(k);
    if (next >= end || (k != 0 && next <= anchor)) {
      throw Error(code::kBadIndex, "its anchors do not ascend within the data");
    }
    anchor = next;
    if (k % Anchors::kCheckpointEvery == 0) checkpoints.push_back(anchor);
  }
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
    addAnchor(anchors[0]);
    for (uint64_t k = 1; k < anchors.size(); ++k) addAnchor(last_ + anchors.delta(k));
  }
}

void PositionList::addAnchor(uint64_t offset) {
  const Anchors before = view().anchors;
  const uint64_t delta = offset - last_;
  if (before.size() % Anchors::kCheckpointEvery == 0) checkpoints_.append({&offset, 1});
  if (deltaWidth(delta) > width_) {
    width_ = deltaWidth(delta);
    // `before` is a view of these.
    const GrowingArray<uint8_t> narrower = std::exchange(deltas_, {});
    for (uint64_t k = 0; k < before.size(); ++k) addDelta(before.delta(k));
  }
  addDelta(delta);
  last_ = offset;
}

void PositionList::addDelta(uint64_t delta) {
  std::array<uint8_t, sizeof delta> bytes{};
  store(bytes.data(), delta);
  deltas_.append({bytes.data(), width_});
}

}  // namespace cborseek
