#include "index/check.hpp"

#include "base/stack.hpp"
#include "index/node_planner.hpp"

namespace cborseek {
namespace {

// Goes through the data once and forwards, entering each node as it comes to it. Bytes inside a
// string can look like a container, so a node counts only if it is reached as a head.
class NodeChecker {
 public:
  NodeChecker(Reader& in, const NodeTable& nodes, const Advance& advance)
      : in_(in), nodes_(nodes), advance_(advance) {
    findNext();
  }

  void run(uint64_t offset) {
    while (number_ < nodes_.size()) {
      if (container_ < offset) failMisplaced();
      offset = pass(offset, 1, 0);
    }
  }

  uint64_t runItem(uint64_t item) {
    const uint64_t end = pass(item, 1, 0);
    if (number_ < nodes_.size()) failMisplaced();
    return end;
  }

 private:
  void findNext() { container_ = number_ < nodes_.size() ? nodes_.container(number_) : UINT64_MAX; }

  [[noreturn]] void failMisplaced() const {
    fail(code::kBadIndex, "a node is not at the start of a container", container_);
  }

  // Returns the offset after the items.
  uint64_t pass(uint64_t offset, uint64_t items, uint32_t depth) {
    Skipper skipper(offset, items);
    while (!advance_(skipper, container_)) {
      if (skipper.offset() >= in_.end()) return skipper.finish(in_);
      if (skipper.offset() != container_) failMisplaced();
      // Between the entries of an indefinite-length item, the skipper has yet to expect one.
      if (!skipper.beforeHead()) skipper.resume(in_.byte(container_));
      skipper.leap(checkNext(depth), 0);
    }
    return skipper.offset();
  }

  // Returns the offset after the container.
  uint64_t checkNext(uint32_t depth) {
    if (depth == kDepthCeiling) failLimit("nesting", "maxDepth", kDepthCeiling, container_);
    guardStack(depth, container_);
    const Node node = nodes_[number_++];
    findNext();
    const Head head = readHead(in_, node.container);
    if (!head.isContainer() || head.indefinite || head.argument != node.count)
      fail(code::kBadIndex, "a node does not match the head of its container", node.container);

    KeyOrder order;
    uint64_t offset = node.container + head.size;
    for (uint64_t k = 0, left = node.count; left != 0; ++k) {
      if (node.anchors[k] != offset) fail(code::kBadIndex, "an anchor is not at its entry", offset);
      const uint64_t entries = std::min(left, node.stride);
      left -= entries;
      if (!node.sorted) {
        offset = pass(offset, head.kind == Kind::Map ? 2 * entries : entries, depth + 1);
        continue;
      }
      for (uint64_t i = 0; i < entries && head.kind == Kind::Map; ++i) {
        const Span key{offset, pass(offset, 1, depth + 1)};
        order.add(in_, key);
        offset = pass(key.end, 1, depth + 1);
      }
      if (head.kind != Kind::Map || !order.sorted())
        fail(code::kBadIndex, "a container is marked as sorted and is not", node.container);
    }
    return offset;
  }

  Reader& in_;
  const NodeTable& nodes_;
  const Advance& advance_;
  // The next node to come to, and its offset.
  size_t number_ = 0;
  uint64_t container_ = 0;
};

}  // namespace

void checkItems(Reader& in, const Positions& items, Span data) {
  uint64_t offset = data.begin;
  for (uint64_t k = 0; k < items.anchors.size(); ++k) {
    if (items.anchors[k] != offset) fail(code::kBadIndex, "an anchor is not at its item", offset);
    offset = skip(in, offset, std::min(items.stride, items.count - k * items.stride));
  }
  if (offset != data.end)
    fail(code::kBadIndex, "the index counts fewer items than there are", offset);
}

void checkNodes(Reader& in, const NodeTable& nodes, uint64_t begin) {
  const Advance advance = [&](Skipper& skipper, uint64_t stop) {
    return skipper.advance(in, stop);
  };
  NodeChecker(in, nodes, advance).run(begin);
}

uint64_t checkItemNodes(Reader& in, const NodeTable& nodes, uint64_t begin,
                        const Advance& advance) {
  return NodeChecker(in, nodes, advance).runItem(begin);
}

}  // namespace cborseek
