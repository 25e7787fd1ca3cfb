#include "index/check.hpp"

#include "index/node_planner.hpp"
#include "wire/skipper.hpp"

namespace cborseek {
namespace {

constexpr uint64_t kBytesPerReport = uint64_t{4} << 20;

void checkNode(Reader& in, const NodeTable& nodes, const Node& node) {
  const Head head = readHead(in, node.container);
  if (!head.isContainer() || head.indefinite || head.argument != node.count) {
    fail(code::kBadIndex, "a node does not match the head of its container", node.container);
  }

  KeyOrder order;
  uint64_t offset = node.container + head.size;
  for (uint64_t i = 0; i < node.count; ++i) {
    if (i % node.stride == 0 && node.anchors[i / node.stride] != offset) {
      fail(code::kBadIndex, "an anchor is not at its entry", offset);
    }
    if (head.kind == Kind::Map) {
      const Span key{offset, skip(in, offset)};
      if (node.sorted) order.add(in, key);
      offset = key.end;
    }
    offset = skip(in, nodes, offset);
  }
  if (node.sorted && (head.kind != Kind::Map || !order.sorted())) {
    fail(code::kBadIndex, "a container is marked as sorted and is not", node.container);
  }
}

}  // namespace

void checkItems(Reader& in, const Positions& items, Span data, Progress* progress) {
  uint64_t offset = data.begin;
  for (uint64_t k = 0; k < items.anchors.size(); ++k) {
    if (items.anchors[k] != offset) fail(code::kBadIndex, "an anchor is not at its item", offset);
    offset = skip(in, offset, std::min(items.stride, items.count - k * items.stride));
    if (progress != nullptr) progress->report(offset);
  }
  if (offset != data.end)
    fail(code::kBadIndex, "the index counts fewer items than there are", offset);
}

void checkNodes(Reader& in, const NodeTable& nodes, uint64_t begin, Progress* progress) {
  // Bytes inside a string can look like a container, so each node must first be reached as a head.
  uint64_t offset = begin;
  for (size_t number = 0; number < nodes.size(); ++number) {
    const uint64_t container = nodes.container(number);
    while (offset < container) {
      const Span part{offset, std::min(container, offset + kBytesPerReport)};
      offset = forEachHead(in, part, [](uint64_t /*at*/, const Head& /*head*/) {});
      if (progress != nullptr) progress->report(offset);
    }
    if (offset != container)
      fail(code::kBadIndex, "a node is not at the start of a container", container);
  }
  // Inner nodes first, so that checking an outer one can leap over them.
  for (size_t number = nodes.size(); number-- != 0;) checkNode(in, nodes, nodes[number]);
}

}  // namespace cborseek
