#pragma once

#include <atomic>
#include <map>

#include "storage/zstd/decoder.hpp"
#include "storage/zstd/frames.hpp"
#include "storage/zstd/piece_cache.hpp"

namespace cborseek::zstd {

// Throws the `ERR_BAD_COMPRESSION` of a frame whose content is lost from `offset` on.
[[noreturn]] void failFrame(const Source& file, Span stored, uint64_t offset, Fault fault);

// Reads frames that are too large to hold, such as the only one of an ordinary .zst file. Going
// forward costs the bytes passed; going back beyond the cache starts the frame again. Thread-safe:
// threads that want the same stream take turns, since a frame cannot be decompressed in parallel.
class LargeFrames {
 public:
  static constexpr uint64_t kPieceSize = uint64_t{1} << 20;

  LargeFrames(const Source& file, const Frames& frames, PieceCache& cache)
      : file_(file), frames_(frames), cache_(cache) {}

  // The piece at `offset`, which lies a multiple of `kPieceSize` into the frame's content.
  Piece piece(size_t frame, uint64_t offset);

  // Says that the content from `offset` on is a log's index. A scan keeps going back to the index,
  // and each return would start the frame again, so the index gets a large cache of its own.
  void noteIndexAt(uint64_t offset) { indexStart_ = offset; }

 private:
  static constexpr size_t kCachedIndexPieces = 1024;
  static constexpr size_t kMostStreams = 4;
  static constexpr uint64_t kSpent = UINT64_MAX;

  struct Stream {
    Stream(const Source& file, const SeekTable& table, size_t number)
        : decoding(file, table.stored(number)), frame(number), next(table.content(number).begin) {}

    std::mutex turn;
    FrameStream decoding;
    size_t frame;
    // The offset of the stream's next piece, or `kSpent`. Hold `turn` and `mutex_` to change it.
    uint64_t next;
  };

  struct Loss {
    uint64_t from;
    Fault fault;
  };

  PieceCache& cacheFor(uint64_t offset) {
    return offset + kPieceSize > indexStart_ ? indexCache_ : cache_;
  }
  std::shared_ptr<Stream> streamFor(size_t frame, uint64_t offset);
  Piece advance(Stream& stream);
  void moveOn(Stream& stream, uint64_t next);
  void throwKnownLoss(size_t frame, uint64_t offset);

  const Source& file_;
  const Frames& frames_;
  PieceCache& cache_;
  PieceCache indexCache_{kCachedIndexPieces * kPieceSize, kCachedIndexPieces};
  std::atomic<uint64_t> indexStart_ = UINT64_MAX;
  std::mutex mutex_;
  std::list<std::shared_ptr<Stream>> newestFirst_;
  std::map<size_t, Loss> losses_;
};

}  // namespace cborseek::zstd
