#pragma once

#include <functional>

#include "index/node_table.hpp"

namespace cborseek {

// Container nodes as they are built, in any order.
class NodeList {
 public:
  struct Entry {
    uint64_t container;
    uint64_t count;
    Span run;
    uint8_t width;
    bool sorted;
  };

  // `anchors` are absolute offsets.
  void add(uint64_t container, uint64_t count, bool sorted, std::span<const uint64_t> anchors);
  void add(const Node& node);
  void sort() { std::ranges::sort(entries_, {}, &Entry::container); }

  const std::vector<Entry>& entries() const { return entries_; }
  ByteView run(const Entry& entry) const {
    return runs_.view().subspan(entry.run.begin, entry.run.size());
  }

 private:
  std::vector<Entry> entries_;
  Buffer runs_;
};

// Bytes of another source, which are not copied until the frame is written.
struct Extent {
  std::shared_ptr<const Source> source;
  Span bytes;
};

// A frame extension to be written.
struct Extension {
  std::string name;
  uint64_t version;
  Buffer bytes;
  // Further content, written after `bytes`.
  std::vector<Extent> extents{};

  uint64_t size() const;
};

struct FrameContent {
  uint64_t stride;
  uint64_t dataEnd;
  // A log's items; nothing for a document.
  std::optional<Positions> sequence;
  // In ascending order.
  const NodeList& nodes;
  std::optional<Buffer> pointerTable;
  std::vector<Extension> extensions;
};

// A frame that has yet to be written, at the offsets that it will have. It holds no extent's bytes.
class FrameDraft final : public Source {
 public:
  // Creates an empty draft, for a file that gets no frame.
  explicit FrameDraft(uint64_t dataEnd) : begin_(dataEnd) {}
  explicit FrameDraft(const FrameContent& content);

  Span span() const { return {begin_, size()}; }
  uint64_t size() const override { return begin_ + own_.size() + borrowed_; }
  Window window(Span span) const override;

  // Overwrites bytes of the draft. They must not lie in an extent.
  void overwrite(uint64_t offset, ByteView bytes);

  // Calls `take` on consecutive pieces of the whole frame.
  void stream(const std::function<void(ByteView)>& take) const;
  Buffer bytes() const;

 private:
  struct Insert {
    uint64_t offset;
    // The number of bytes of `own_` that precede the extent.
    size_t after;
    Extent extent;
  };

  void appendExtensions(const std::vector<Extension>& extensions);
  std::vector<Insert>::const_iterator insertAfter(uint64_t offset) const;
  Window pieceAt(uint64_t offset) const;

  uint64_t begin_;
  Buffer own_;
  std::vector<Insert> inserts_;
  uint64_t borrowed_ = 0;
};

}  // namespace cborseek
