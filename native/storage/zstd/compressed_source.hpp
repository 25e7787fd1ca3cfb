#pragma once

#include "base/progress.hpp"
#include "storage/zstd/large_frames.hpp"

namespace cborseek::zstd {

// The content of a zstd file. A window is one frame, or a copy where a span crosses frames. Threads
// decompress side by side, and share what they have decompressed through a bounded cache.
class CompressedSource final : public Source {
 public:
  // A frame up to this size is decompressed and checked whole before any of it is given out.
  static constexpr uint64_t kLargestWholeFrame = uint64_t{4} << 20;

  CompressedSource(std::shared_ptr<const Source> file, Frames frames);

  // Returns `source` as a `CompressedSource`, or null if it is of another type.
  static const CompressedSource* of(const Source& source) {
    return dynamic_cast<const CompressedSource*>(&source);
  }

  uint64_t size() const override { return frames_.table.contentSize(); }
  Window window(Span span) const override { return join(span, false); }
  Window stableWindow(Span span, uint64_t /*ahead*/) const override { return join(span, true); }
  void check() const override { file_->check(); }
  bool mappingFailed() const override { return file_->mappingFailed(); }
  void want(Span span) const override;
  void advise(Access access) const override { file_->advise(access); }

  const Frames& frames() const { return frames_; }
  uint64_t fileSize() const { return file_->size(); }
  // Whether the file has its own seek table, and any byte is reached by decompressing a small
  // frame.
  bool seekable() const {
    return frames_.stored && frames_.table.largestFrame() <= kLargestWholeFrame;
  }

  void noteIndexAt(uint64_t offset) const { large_.noteIndexAt(offset); }

  // The content that is lost with the frame that failed at `offset`.
  Span lostFrom(uint64_t offset) const {
    return {offset, frames_.table.content(frames_.table.frameAt(offset)).end};
  }
  // Decompresses everything, and returns the spans that fail, merged and in order.
  std::vector<Span> findLosses(Progress& progress) const;
  std::optional<Error> cut() const override;
  // Whether no byte is given out before a checksum of zstd's own has passed.
  bool checksItself() const;

 private:
  static constexpr size_t kCachedBytes = size_t{32} << 20;
  // Few enough that the memory of small frames is reused while the processor still has it cached.
  static constexpr size_t kCachedPieces = 128;

  Window join(Span span, bool stable) const;
  Window pieceAt(uint64_t offset, bool stable) const;
  Piece decodeWhole(size_t frame, bool stable) const;
  Decoder takeDecoder() const;

  std::shared_ptr<const Source> file_;
  Frames frames_;
  mutable PieceCache cache_{kCachedBytes, kCachedPieces};
  mutable LargeFrames large_;
  mutable std::mutex idleMutex_;
  mutable std::vector<Decoder> idle_;
};

}  // namespace cborseek::zstd
