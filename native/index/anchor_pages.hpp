// A directory of a long log's anchors, by which a reader loads only those that it needs.
// docs/internals/format.md gives its bytes.
#pragma once

#include <functional>

#include "base/on_demand.hpp"
#include "index/extensions.hpp"

namespace cborseek {

inline constexpr ExtensionId kAnchorPagesExtension{"anchorPages", 1};
// Anchors of more bytes than this get a directory.
inline constexpr uint64_t kShortAnchorBytes = uint64_t{256} << 10;

// Reserves room for the directory, if the log is long enough to need one.
void reserveAnchorPages(FrameContent& content);

// Writes the directory into the draft of `frame`, if room was reserved.
void fillAnchorPages(FrameDraft& draft, const Frame& frame, const ExtensionDirectory& extensions,
                     uint64_t dataBegin);

// Loads a log's anchors page by page. A page that has not been fetched throws `NotFetched`, and a
// damaged page throws `ERR_BAD_INDEX`. Thread-safe.
class AnchorPages {
 public:
  // Returns null unless the frame has a valid directory. `file` must outlive the result.
  static std::unique_ptr<AnchorPages> find(Reader& in, const Source& file, const Frame& frame,
                                           const ExtensionDirectory& extensions);

  struct Header {
    // Where the anchors start in the frame, and the bytes of each.
    uint64_t offset;
    uint64_t width;
    uint64_t count;
    uint64_t stride;
    // The hash of the frame with the anchors left out.
    uint64_t frameHash;
  };
  struct Entry {
    uint64_t firstAnchor;
    uint64_t hash;
  };

  AnchorPages(const Source& file, const Frame& frame, const Header& header,
              std::vector<Entry> entries);

  uint64_t count() const { return header_.count; }
  uint64_t stride() const { return header_.stride; }
  // The anchors' bytes in the file.
  Span bytes() const { return bytes_; }
  // Whether the frame, apart from the anchors, matches `frameHash`.
  bool vouchesFor(Reader& in, const Frame& frame, const ExtensionDirectory& extensions,
                  uint64_t dataBegin) const;

  // These two behave like the methods of `Anchors` with the same names.
  uint64_t operator[](uint64_t k) const;
  uint64_t countBefore(uint64_t offset) const;
  // Loads the pages that hold these anchors. Missing pages are requested together.
  void load(Span anchors) const;
  void loadLast() const { anchorsOf(entries_.size() - 1); }
  // Loads every page.
  PositionList whole() const;

  // Sets a fallback that finds an item's offset. A page that is damaged, or that an append has cut
  // off, is then rebuilt from the offsets of its items.
  void rebuildFrom(std::function<uint64_t(uint64_t position)> offsetOf) {
    offsetOf_ = std::move(offsetOf);
  }

 private:
  struct Page {
    Buffer deltas;
    std::vector<uint64_t> checkpoints;
  };

  Span bytesOf(size_t page) const;
  Anchors anchorsOf(size_t page) const;
  Buffer deltasOf(size_t page) const;
  Buffer rebuilt(size_t page) const;

  const Source& file_;
  uint64_t dataEnd_;
  Header header_;
  Span bytes_;
  std::vector<Entry> entries_;
  OnDemand<Page> pages_;
  std::function<uint64_t(uint64_t)> offsetOf_;
};

}  // namespace cborseek
