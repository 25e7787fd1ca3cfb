#pragma once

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

// An entry of the frame-extension seam, to be written.
struct Extension {
  std::string name;
  uint64_t version;
  Buffer bytes;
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

Buffer writeFrame(const FrameContent& content);

}  // namespace cborseek
