// The table that ends a file of zstd's seekable format, version 0.1.0. All is little-endian.
//
//   5e 2a 4d 18, length   (file size, content size, checksum?)...   count, descriptor, b1 ea 92 8f
#pragma once

#include <optional>
#include <vector>

#include "storage/source.hpp"

namespace cborseek::zstd {

// Where each frame lies, in the file and in the content.
class SeekTable {
 public:
  // The most that zstd's own reader of the format takes.
  static constexpr uint64_t kMostFrames = uint64_t{1} << 27;

  // Whether `file` ends as a table does.
  static bool ends(ByteView file);
  // The count that it ends with, if so.
  static std::optional<uint64_t> claimedFrames(ByteView file);
  // Nothing unless a table accounts for the whole file, which it does not after `cat` has joined
  // two. Throws `ERR_BAD_COMPRESSION` if it contradicts the file. Linear in the frames.
  static std::optional<SeekTable> read(const Source& file);
  // Without checksums, since our frames carry their own.
  Buffer write() const;

  void add(uint64_t storedSize, uint64_t contentSize);

  size_t frames() const { return storedAt_.size() - 1; }
  uint64_t storedSize() const { return storedAt_.back(); }
  uint64_t contentSize() const { return contentAt_.back(); }
  uint64_t largestFrame() const { return largestFrame_; }

  Span stored(size_t frame) const { return {storedAt_[frame], storedAt_[frame + 1]}; }
  Span content(size_t frame) const { return {contentAt_[frame], contentAt_[frame + 1]}; }
  // The low half of the content's XXH64, if the table has it.
  std::optional<uint32_t> checksum(size_t frame) const {
    return checksums_.empty() ? std::nullopt : std::optional(checksums_[frame]);
  }

  // The frame that holds `offset`, which lies within the content. Logarithmic.
  size_t frameAt(uint64_t offset) const;

 private:
  std::vector<uint64_t> storedAt_{0};
  std::vector<uint64_t> contentAt_{0};
  std::vector<uint32_t> checksums_;
  uint64_t largestFrame_ = 0;
};

// The most content that a frame of this size can hold: a 4-byte block repeats a byte 128 Ki times.
constexpr uint64_t mostContentOf(uint64_t storedSize) { return storedSize / 4 << 17; }

}  // namespace cborseek::zstd
