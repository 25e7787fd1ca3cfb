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

  uint64_t stride() const { return stride_; }
  // Container nodes, in ascending order of offset.
  size_t size() const { return containers_.size(); }
  bool empty() const { return containers_.empty(); }
  Node operator[](size_t number) const;

  uint64_t container(size_t number) const { return containers_[number]; }
  // The number of the first node at or after `offset`, or `size()`.
  size_t firstFrom(uint64_t offset) const {
    return static_cast<size_t>(std::ranges::lower_bound(containers_, offset) - containers_.begin());
  }
  std::optional<Node> find(uint64_t container) const;

 private:
  Positions positions(size_t stored, uint64_t base) const;
  uint64_t runStart(size_t stored) const;

  uint64_t stride_ = 0;
  // 1 if the sequence node comes before the container nodes. `stored` numbers count it.
  size_t skipped_ = 0;
  std::vector<uint64_t> containers_;
  std::vector<uint64_t> counts_;
  Buffer slots_;
  Buffer sorted_;
  size_t startWidth_ = 2;
  std::unordered_map<size_t, std::vector<uint64_t>> checkpoints_;
};

// As `skip`, but an indexed container costs only its entries after the last anchor.
uint64_t skip(Reader& in, const NodeTable& nodes, uint64_t offset, uint64_t items = 1);

}  // namespace cborseek
