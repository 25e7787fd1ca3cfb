// The extension with a checksum of each page of the data, and a hash of the frame.
// docs/internals/checksums.md specifies its bytes.
#pragma once

#include <array>

#include "index/extensions.hpp"

namespace cborseek {

inline constexpr ExtensionId kSumsExtension{"sums", 1};
inline constexpr uint64_t kPageBytes = 4096;

// A page's checksum. It is never 0, so that a zeroed table matches no page.
using PageSum = uint32_t;
PageSum sumOf(ByteView page);

// These two convert checksums to and from their stored bytes.
inline ByteView bytesOfSums(std::span<const PageSum> sums) {
  return {reinterpret_cast<const uint8_t*>(sums.data()), sums.size_bytes()};
}
inline std::vector<PageSum> sumsIn(ByteView bytes) {
  std::vector<PageSum> sums(bytes.size() / sizeof(PageSum));
  if (!sums.empty()) std::memcpy(sums.data(), bytes.data(), sums.size() * sizeof(PageSum));
  return sums;
}

// Pages are counted from the start of `data`. The last may be short.
inline uint64_t pageCount(Span data) { return divideUp(data.size(), kPageBytes); }
inline Span pageSpan(Span data, uint64_t page) {
  const uint64_t begin = data.begin + page * kPageBytes;
  return {begin, std::min(begin + kPageBytes, data.end)};
}

// Sums data as it grows.
class PageSummer {
 public:
  // Resumes after the complete pages whose checksums are in `whole`.
  explicit PageSummer(uint64_t begin, std::vector<PageSum> whole = {})
      : begin_(begin), whole_(std::move(whole)) {}

  // Takes the bytes from `end()` up to `to`.
  void add(Reader& in, uint64_t to);

  uint64_t end() const { return begin_ + whole_.size() * kPageBytes + partial_.size(); }
  // The sums of the pages from `first` on, the short one included, as they are stored.
  void appendSums(Buffer& out, uint64_t first = 0) const;
  uint64_t begin() const { return begin_; }

 private:
  uint64_t begin_;
  std::vector<PageSum> whole_;
  Buffer partial_;
};

// While a poke is under way, the pages that it changes are sound if they are all old or all new.
struct PendingPoke {
  // 0 if there is no poke.
  uint64_t firstPagePlusOne = 0;
  uint64_t pageCount = 0;
  // The digest of the pages' checksums before and after the poke. Between pokes, these hold 0 and
  // the number of pokes so far.
  std::array<PageSum, 2> digests{};

  // Returns the note that replaces this one after the next poke. The two differ, so that a reader
  // notices a poke that began and ended during its read.
  PendingPoke afterAnotherPoke() const { return {.digests = {0, digests[1] + 1}}; }

  static PageSum digestOf(std::span<const PageSum> sums);

  // Returns the poked pages, or an empty span unless all are among the first `pages` pages.
  Span pagesAmong(uint64_t pages) const {
    const uint64_t first = firstPagePlusOne - 1;
    return first < pages && pageCount <= pages - first ? Span{first, first + pageCount} : Span();
  }
  // Whether `sums`, the current checksums of the poked pages, are all old or all new.
  bool allows(std::span<const PageSum> sums) const {
    return std::ranges::count(digests, digestOf(sums)) != 0;
  }
  bool operator==(const PendingPoke&) const = default;
};

// The extension as it stands in a frame, located but not loaded.
class StoredSums {
 public:
  // Nothing unless the frame has this version. Throws `ERR_BAD_INDEX` if it does not fit the data.
  static std::optional<StoredSums> find(Reader& in, const Frame& frame,
                                        const ExtensionDirectory& extensions);

  Span data() const { return data_; }
  uint64_t pokeOffset() const { return at_ + sizeof header_; }
  uint64_t sumOffset(uint64_t page) const {
    return pokeOffset() + sizeof(PendingPoke) + page * sizeof(PageSum);
  }

  // Whether the frame matches its stored hash. Linear in the index.
  bool vouchesFor(Reader& in, const Frame& frame, const ExtensionDirectory& extensions) const;
  // Whether `in` still has this frame.
  bool isIn(Reader& in) const;

 private:
  friend std::unique_ptr<FrameDraft> draftSummedFrame(FrameContent content,
                                                      const PageSummer& summer);

  struct Header {
    uint64_t dataBegin;
    uint64_t frameHash;
  };

  Span data_;
  uint64_t at_ = 0;
  Header header_{};
};

// Drafts a frame with the `sums` extension. `summer` must have consumed all of the data.
std::unique_ptr<FrameDraft> draftSummedFrame(FrameContent content, const PageSummer& summer);

}  // namespace cborseek
