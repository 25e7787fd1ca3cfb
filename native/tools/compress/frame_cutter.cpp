#include "tools/compress/frame_cutter.hpp"

namespace cborseek {

FrameCutter::FrameCutter(const Snapshot& snapshot, uint64_t frameSize, uint64_t indexFrameSize)
    : source_(snapshot.source(), StableSource::kScan),
      data_(source_, snapshot.data().end),
      frameSize_(frameSize),
      indexFrameSize_(indexFrameSize),
      stride_(snapshot.items().stride()) {}

uint64_t FrameCutter::cutAfter(uint64_t begin) {
  const uint64_t limit = begin + frameSize_;
  if (begin >= data_.end()) return begin + indexFrameSize_;
  if (limit >= data_.end()) return data_.end();
  if (!malformed_) passItems(limit);
  if (lastAnchor_ > begin + frameSize_ / 2) return lastAnchor_;
  return lastBoundary_ > begin ? lastBoundary_ : limit;
}

void FrameCutter::passItems(uint64_t limit) {
  try {
    while (item_.advance(data_, limit) && item_.offset() <= limit) {
      lastBoundary_ = item_.offset();
      if (++count_ % stride_ == 0) lastAnchor_ = lastBoundary_;
      item_ = Skipper(lastBoundary_);
    }
  } catch (const Error& error) {
    if (error.code != code::kMalformed && error.code != code::kLimit) throw;
    // A damaged log is still worth keeping, byte for byte.
    malformed_ = true;
  }
}

}  // namespace cborseek
