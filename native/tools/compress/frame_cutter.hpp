#pragma once

#include "cbor/wire/skipper.hpp"
#include "read/snapshot.hpp"

namespace cborseek {

// Decides where compressed frames end, in one pass over the items. A look-up skips from an anchor
// to its item, so a frame ends at an anchor if that fills half of it, and the look-up needs no
// second frame. Otherwise it ends between items, and only an item larger than a frame is cut. The
// index gets frames of its own, so that it outlives damage to the last records.
class FrameCutter {
 public:
  FrameCutter(const Snapshot& snapshot, uint64_t frameSize, uint64_t indexFrameSize);

  // The end of the frame that starts at `begin`, which is where the one before ended. It may lie
  // past the end of the index.
  uint64_t cutAfter(uint64_t begin);

 private:
  void passItems(uint64_t limit);

  StableSource source_;
  Reader data_;
  uint64_t frameSize_;
  uint64_t indexFrameSize_;
  uint64_t stride_;
  Skipper item_{0};
  bool malformed_ = false;
  uint64_t count_ = 0;
  uint64_t lastBoundary_ = 0;
  uint64_t lastAnchor_ = 0;
};

}  // namespace cborseek
