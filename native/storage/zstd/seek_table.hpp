// The table that ends a file of zstd's seekable format, version 0.1.0. All is little-endian.
//
//   5e 2a 4d 18, length   (file size, content size, checksum?)...   count, descriptor, b1 ea 92 8f
//
// The last frame of a long file is our directory of the table; see docs/internals/format.md.
#pragma once

#include <optional>
#include <vector>

#include "base/on_demand.hpp"
#include "storage/source.hpp"

namespace cborseek::zstd {

// Where each frame lies, in the file and in the content.
class SeekTable {
 public:
  // The most frames that zstd's own reader of the format accepts.
  static constexpr uint64_t kMostFrames = uint64_t{1} << 27;

  // Whether `file` ends as a table does.
  static bool ends(ByteView file);
  // Returns the frame count in the footer, if `file` ends with a table's footer.
  static std::optional<uint64_t> claimedFrames(ByteView file);
  // Nothing unless a table accounts for the whole file, which it does not after `cat` has joined
  // two. Throws `ERR_BAD_COMPRESSION` if it contradicts the file. Linear in the frames.
  static std::optional<SeekTable> read(const Source& file);
  // Like `read`, for a remote file. If the table has a directory, only the pages in use are loaded,
  // and any later call may throw `NotFetched`.
  static std::optional<SeekTable> readInParts(const std::shared_ptr<const Source>& file);
  // Returns the bytes to write after the frames. The table has no checksums, since our frames carry
  // their own.
  Buffer write() &&;

  void add(uint64_t storedSize, uint64_t contentSize);

  size_t frames() const { return frames_; }
  uint64_t storedSize() const { return end_.stored; }
  uint64_t contentSize() const { return end_.content; }
  uint64_t largestFrame() const { return largestFrame_; }

  Span stored(size_t frame) const {
    const std::span<const Edge> edges = edgesOf(frame);
    return {edges[0].stored, edges[1].stored};
  }
  Span content(size_t frame) const {
    const std::span<const Edge> edges = edgesOf(frame);
    return {edges[0].content, edges[1].content};
  }
  // The low half of the content's XXH64, if the table has it.
  std::optional<uint32_t> checksum(size_t frame) const {
    return checksums_.empty() ? std::nullopt : std::optional(checksums_[frame]);
  }

  // The frame that holds `offset`, which lies within the content. Logarithmic.
  size_t frameAt(uint64_t offset) const;
  // Loads the pages that cover `content`, which must not be empty. Missing pages are requested
  // together.
  void loadFor(Span content) const;

 private:
  static constexpr size_t kPageFrames = 2048;

  // Where a frame starts or ends.
  struct Edge {
    uint64_t stored = 0;
    uint64_t content = 0;

    bool operator==(const Edge&) const = default;
  };
  // The start of each frame in the page, and the end of the last.
  using Page = std::vector<Edge>;

  struct Remote {
    Remote(std::shared_ptr<const Source> from, uint64_t at, size_t count)
        : file(std::move(from)), entriesAt(at), pages(count) {}

    std::shared_ptr<const Source> file;
    uint64_t entriesAt;
    OnDemand<Page> pages;
  };

  static Edge after(Edge start, const uint8_t* entry, uint64_t storedEnd);
  static uint64_t directoryBytes(uint64_t frames);
  const Page& page(size_t number) const { return remote_ ? fetchedPage(number) : pages_[number]; }
  Span entriesOf(size_t page) const;
  const Page& fetchedPage(size_t number) const;
  std::span<const Edge> edgesOf(size_t frame) const {
    return std::span(page(frame / kPageFrames)).subspan(frame % kPageFrames, 2);
  }
  bool takeDirectory(ByteView directory);

  size_t frames_ = 0;
  // The start of each page.
  std::vector<Edge> starts_;
  Edge end_;
  std::vector<Page> pages_;
  std::unique_ptr<Remote> remote_;
  std::vector<uint32_t> checksums_;
  uint64_t largestFrame_ = 0;
};

// The most content that a frame of this size can hold: a 4-byte block repeats a byte 128 Ki times.
constexpr uint64_t mostContentOf(uint64_t storedSize) { return storedSize / 4 << 17; }

}  // namespace cborseek::zstd
