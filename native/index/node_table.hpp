#pragma once

#include <unordered_map>

#include "index/anchors.hpp"
#include "index/frame.hpp"

namespace cborseek {

// One indexed array or map. A view of its table.
struct Node : Positions {
  // The offset of its head.
  uint64_t container = 0;
  bool sorted = false;
};

// The layout of the frame's `slots` string: a layout byte, two bits of width for each node, a table
// of where each node's deltas start, and the deltas.
namespace slots {
inline constexpr uint8_t kVersion = 2;
inline constexpr uint8_t kWideStarts = 0x10;

constexpr uint64_t startTableAt(uint64_t nodes) { return 1 + divideUp(nodes, 4); }
constexpr uint64_t runsAt(uint64_t nodes, uint64_t startWidth) {
  return startTableAt(nodes) + (nodes + 1) * startWidth;
}
}  // namespace slots

inline constexpr uint64_t kInt32ArrayTag = 78;
inline constexpr uint64_t kInt64ArrayTag = 79;

// A frame's nodes, copied out of the file because an append overwrites the frame. Immutable.
class NodeTable {
 public:
  // No nodes.
  NodeTable() = default;
  // Linear in the size of the index. Throws `ERR_BAD_INDEX` if it is not consistent in itself; it
  // is not compared with the data. The sequence node, if any, goes to `sequence`.
  NodeTable(Reader& in, const Frame& frame, std::optional<PositionList>& sequence);
  // Like the constructor above, but does not read `itemAnchors`, the sequence node's anchors.
  NodeTable(Reader& in, const Frame& frame, Span itemAnchors);

  // A view of the frame, in constant time, for a few look-ups in a source that is one window and
  // does not change meanwhile. Each node is checked when it is used, and has no checkpoints.
  static NodeTable borrow(Reader& in, const Frame& frame) { return {in, frame, false, {}}; }

  uint64_t stride() const { return stride_; }
  // Container nodes, in ascending order of offset.
  size_t size() const { return containers_.size - skipped_; }
  bool empty() const { return size() == 0; }
  Node operator[](size_t number) const;
  // The sequence node of a borrowed table.
  std::optional<Positions> sequence() const;

  uint64_t container(size_t number) const { return origin_ + containers_[skipped_ + number]; }
  // The number of the first node at or after `offset`, or `size()`.
  size_t firstFrom(uint64_t offset) const {
    size_t low = 0;
    for (size_t high = size(); low < high;) {
      const size_t middle = low + (high - low) / 2;
      if (container(middle) < offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }
  std::optional<Node> find(uint64_t container) const;

 private:
  // Integers of 4 or 8 bytes. Negative ones come back above INT64_MAX.
  struct Column {
    const uint8_t* bytes = nullptr;
    size_t size = 0;
    bool wide = false;

    uint64_t operator[](size_t i) const {
      return static_cast<uint64_t>(wide ? load<int64_t>(bytes + 8 * i)
                                        : load<int32_t>(bytes + 4 * i));
    }
  };

  NodeTable(Reader& in, const Frame& frame, bool copy, Span omitted);

  void checkContainers();
  ByteView takeBytes(Reader& in, uint64_t offset, bool copy, Span omitted = {});
  Column takeColumn(Reader& in, uint64_t offset, bool copy);
  Positions positions(size_t stored, uint64_t base) const;
  uint64_t runStart(size_t stored) const;

  uint64_t stride_ = 0;
  uint64_t origin_ = 0;
  uint64_t dataEnd_ = 0;
  // 1 if the sequence node comes before the container nodes. `stored` numbers count it.
  size_t skipped_ = 0;
  // The size of the sequence node's anchors, if they are left out of `slots_`.
  uint64_t omitted_ = 0;
  // The storage behind the four views below, unless the table is borrowed.
  std::vector<std::unique_ptr<Buffer>> copies_;
  Column containers_;
  Column counts_;
  ByteView slots_;
  ByteView sorted_;
  size_t startWidth_ = 2;
  std::unordered_map<size_t, std::vector<uint64_t>> checkpoints_;
};

// As `skip`, but an indexed container costs only its entries after the last anchor.
uint64_t skip(Reader& in, const NodeTable& nodes, uint64_t offset, uint64_t items = 1);

}  // namespace cborseek
