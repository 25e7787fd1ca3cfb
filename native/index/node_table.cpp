#include "index/node_table.hpp"

#include "wire/skipper.hpp"

namespace cborseek {
namespace {

// Summing this many deltas is about as quick as finding a run's checkpoints.
constexpr uint64_t kShortRun = 64;

void require(bool holds, const char* otherwise) {
  if (!holds) throw Error(code::kBadIndex, otherwise);
}

Span requireBytes(Reader& in, uint64_t offset) {
  const std::optional<Span> span = byteStringAt(in, offset);
  if (!span) throw Error(code::kBadIndex, "one of its tables is not a byte string");
  return *span;
}

Buffer copyBytes(Reader& in, uint64_t offset) {
  Buffer copy;
  in.appendTo(copy, requireBytes(in, offset));
  return copy;
}

// Negative numbers come back above INT64_MAX.
std::vector<uint64_t> readIntegers(Reader& in, uint64_t offset) {
  const Head tag = readHead(in, offset);
  require(tag.isTag(kInt32ArrayTag) || tag.isTag(kInt64ArrayTag),
          "its containers or counts have the wrong type");
  const size_t width = tag.argument == kInt32ArrayTag ? 4 : 8;
  const Span span = requireBytes(in, offset + tag.size);
  require(span.size() % width == 0, "its containers or counts end within a number");

  std::vector<uint64_t> integers(span.size() / width);
  for (size_t i = 0; i < integers.size(); ++i) {
    const uint8_t* bytes = in.read(span.begin + i * width, width).data();
    integers[i] = static_cast<uint64_t>(width == 4 ? load<int32_t>(bytes) : load<int64_t>(bytes));
  }
  return integers;
}

}  // namespace

NodeTable::NodeTable(Reader& in, const Frame& frame, std::optional<PositionList>& sequence)
    : containers_(readIntegers(in, frame.elements[Frame::Containers])),
      counts_(readIntegers(in, frame.elements[Frame::Counts])),
      slots_(copyBytes(in, frame.elements[Frame::Slots])),
      sorted_(copyBytes(in, frame.elements[Frame::Sorted])) {
  const Head stride = readHead(in, frame.elements[Frame::Stride]);
  stride_ = stride.argument;
  require(stride.kind == Kind::Unsigned && stride_ >= 1 && stride_ <= INT32_MAX,
          "its stride is out of range");

  const size_t total = containers_.size();
  require(counts_.size() == total && sorted_.size() == divideUp(total, 8),
          "its tables differ in length");
  require(!slots_.empty() && (slots_.data()[0] & 15) == slots::kVersion,
          "its slots have an unknown version");
  startWidth_ = slots_.data()[0] >= slots::kWideStarts ? 4 : 2;
  require(slots_.size() >= slots::runsAt(total, startWidth_) && runStart(total) == slots_.size(),
          "its slots have the wrong length");
  for (size_t stored = 0; stored < total; ++stored) {
    require(runStart(stored) <= runStart(stored + 1), "its runs of anchors overlap");
  }

  const uint64_t dataEnd = frame.span.begin;
  const auto checked = [&](size_t stored, uint64_t base) {
    const Positions node = positions(stored, base);
    require(node.count <= dataEnd && node.anchors.size() == divideUp(node.count, node.stride),
            "a node has the wrong number of anchors");
    return node;
  };

  if (total != 0 && containers_[0] > INT64_MAX) {
    Positions items = checked(0, frame.origin);
    // One anchor fits any stride, and an appender must go on with the frame's.
    if (items.count <= 1) items.stride = stride_;
    sequence.emplace(items, dataEnd);
    containers_.erase(containers_.begin());
    skipped_ = 1;
  }
  for (size_t number = 0; number < size(); ++number) {
    require(containers_[number] < dataEnd - frame.origin, "a node lies outside the data");
    const uint64_t container = containers_[number] += frame.origin;
    require(number == 0 || container > containers_[number - 1], "its nodes do not ascend");
    const Anchors anchors = checked(skipped_ + number, container).anchors;
    std::vector<uint64_t> checkpoints = checkpointsOf(anchors, dataEnd);
    require(checkpoints.empty() || checkpoints[0] > container,
            "an anchor comes before its container");
    if (anchors.size() > kShortRun) checkpoints_.emplace(skipped_ + number, std::move(checkpoints));
  }
  // A log of small items has no other use for its largest table.
  if (empty()) slots_ = Buffer();
}

uint64_t NodeTable::runStart(size_t stored) const {
  const uint8_t* start = slots_.data() + slots::startTableAt(counts_.size()) + stored * startWidth_;
  return startWidth_ == 2 ? load<uint16_t>(start) : load<uint32_t>(start);
}

Positions NodeTable::positions(size_t stored, uint64_t base) const {
  const unsigned width = 1U << (slots_.data()[1 + stored / 4] >> (2 * (stored % 4)) & 3);
  const ByteView run =
      slots_.view().subspan(runStart(stored), runStart(stored + 1) - runStart(stored));
  Anchors anchors(run, width, base);
  if (anchors.size() > kShortRun) {
    const auto known = checkpoints_.find(stored);
    if (known != checkpoints_.end()) anchors = Anchors(run, width, base, known->second);
  }
  const uint64_t count = counts_[stored];
  return {anchors, count, anchors.size() == count ? 1 : stride_};
}

Node NodeTable::operator[](size_t number) const {
  const size_t stored = skipped_ + number;
  const bool sorted = (sorted_.data()[stored / 8] >> (stored % 8) & 1) != 0;
  return {positions(stored, containers_[number]), containers_[number], sorted};
}

std::optional<Node> NodeTable::find(uint64_t container) const {
  const size_t number = firstFrom(container);
  if (number == size() || containers_[number] != container) return {};
  return (*this)[number];
}

uint64_t skip(Reader& in, const NodeTable& nodes, uint64_t offset, uint64_t items) {
  Skipper skipper(offset, items);
  for (size_t next = nodes.firstFrom(offset); next < nodes.size();) {
    const uint64_t container = nodes.container(next);
    if (skipper.advance(in, container)) return skipper.offset();
    if (skipper.offset() < container) break;

    if (skipper.offset() == container && skipper.beforeHead()) {
      const Node node = nodes[next];
      const Head head = readHead(in, container);
      if (head.isContainer() && head.argument == node.count && node.count != 0) {
        const uint64_t last = node.anchors.size() - 1;
        const uint64_t entries = node.count - last * node.stride;
        skipper.leap(node.anchors[last], head.kind == Kind::Map ? 2 * entries : entries);
      }
    }
    next = std::max(next + 1, nodes.firstFrom(skipper.offset()));
  }
  return skipper.finish(in);
}

}  // namespace cborseek
