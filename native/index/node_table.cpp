#include "index/node_table.hpp"

#include "cbor/wire/skipper.hpp"

namespace cborseek {
namespace {

// Summing this many deltas is about as quick as finding a run's checkpoints.
constexpr uint64_t kShortRun = 64;

void require(bool holds, const char* otherwise) {
  if (!holds) throw Error(code::kBadIndex, otherwise);
}

}  // namespace

NodeTable::NodeTable(Reader& in, const Frame& frame, bool copy, Span omitted)
    : origin_(frame.origin),
      dataEnd_(frame.span.begin),
      omitted_(omitted.size()),
      containers_(takeColumn(in, frame.elements[Frame::Containers], copy)),
      counts_(takeColumn(in, frame.elements[Frame::Counts], copy)),
      slots_(takeBytes(in, frame.elements[Frame::Slots], copy, omitted)),
      sorted_(takeBytes(in, frame.elements[Frame::Sorted], copy)) {
  const Head stride = readHead(in, frame.elements[Frame::Stride]);
  stride_ = stride.argument;
  require(stride.kind == Kind::Unsigned && stride_ >= 1 && stride_ <= INT32_MAX,
          "its stride is out of range");

  const size_t total = containers_.size;
  require(counts_.size == total && sorted_.size() == divideUp(total, 8),
          "its tables differ in length");
  require(!slots_.empty() && (slots_[0] & 15) == slots::kVersion,
          "its slots have an unknown version");
  startWidth_ = slots_[0] >= slots::kWideStarts ? 4 : 2;
  require(slots_.size() >= slots::runsAt(total, startWidth_) && runStart(total) == slots_.size(),
          "its slots have the wrong length");
  if (total != 0 && containers_[0] > INT64_MAX) skipped_ = 1;
}

NodeTable::NodeTable(Reader& in, const Frame& frame, std::optional<PositionList>& sequence)
    : NodeTable(in, frame, true, {}) {
  if (const std::optional<Positions> items = this->sequence()) sequence.emplace(*items, dataEnd_);
  checkContainers();
}

NodeTable::NodeTable(Reader& in, const Frame& frame, Span itemAnchors)
    : NodeTable(in, frame, true, itemAnchors) {
  require(skipped_ == 1 && runStart(0) == runStart(1), "its directory is of other anchors");
  checkContainers();
}

void NodeTable::checkContainers() {
  for (size_t number = 0; number < size(); ++number) {
    require(containers_[skipped_ + number] < dataEnd_ - origin_, "a node lies outside the data");
    const uint64_t offset = container(number);
    require(number == 0 || offset > container(number - 1), "its nodes do not ascend");
    const Anchors anchors = positions(skipped_ + number, offset).anchors;
    std::vector<uint64_t> checkpoints = checkpointsOf(anchors, dataEnd_);
    require(checkpoints.empty() || checkpoints[0] > offset, "an anchor comes before its container");
    if (anchors.size() > kShortRun) checkpoints_.emplace(skipped_ + number, std::move(checkpoints));
  }
  // A log of small items has no other use for its largest table.
  if (empty()) {
    copies_.clear();
    containers_.size = skipped_ = 0;
  }
}

ByteView NodeTable::takeBytes(Reader& in, uint64_t offset, bool copy, Span omitted) {
  const std::optional<Span> span = byteStringAt(in, offset);
  require(span.has_value(), "one of its tables is not a byte string");
  if (!copy) return in.read(span->begin, span->size());
  Buffer& bytes = *copies_.emplace_back(std::make_unique<Buffer>());
  if (omitted.size() == 0) omitted = {span->end, span->end};
  require(span->begin <= omitted.begin && omitted.end <= span->end,
          "its directory is of other anchors");
  in.appendTo(bytes, {span->begin, omitted.begin});
  in.appendTo(bytes, {omitted.end, span->end});
  return bytes.view();
}

NodeTable::Column NodeTable::takeColumn(Reader& in, uint64_t offset, bool copy) {
  const Head tag = readHead(in, offset);
  require(tag.isTag(kInt32ArrayTag) || tag.isTag(kInt64ArrayTag),
          "its containers or counts have the wrong type");
  const size_t width = tag.argument == kInt32ArrayTag ? 4 : 8;
  const ByteView bytes = takeBytes(in, offset + tag.size, copy);
  require(bytes.size() % width == 0, "its containers or counts end within a number");
  return {bytes.data(), bytes.size() / width, width == 8};
}

uint64_t NodeTable::runStart(size_t stored) const {
  const uint8_t* start = &slots_[slots::startTableAt(counts_.size) + stored * startWidth_];
  const uint64_t offset = startWidth_ == 2 ? load<uint16_t>(start) : load<uint32_t>(start);
  return stored == 0 ? offset : offset - omitted_;
}

Positions NodeTable::positions(size_t stored, uint64_t base) const {
  const unsigned width = 1U << (slots_[1 + stored / 4] >> (2 * (stored % 4)) & 3);
  const Span bounds{runStart(stored), runStart(stored + 1)};
  require(bounds.begin <= bounds.end && bounds.end <= slots_.size(), "its runs of anchors overlap");
  const ByteView run = slots_.subspan(bounds.begin, bounds.size());
  Anchors anchors(run, width, base);
  if (anchors.size() > kShortRun) {
    const auto known = checkpoints_.find(stored);
    if (known != checkpoints_.end()) anchors = Anchors(run, width, base, known->second);
  }
  const uint64_t count = counts_[stored];
  const uint64_t stride = anchors.size() == count ? 1 : stride_;
  // Cheaper than a division, and neither factor passes 2^32.
  require(count <= dataEnd_ && anchors.size() * stride - count < stride,
          "a node has the wrong number of anchors");
  return {anchors, count, stride};
}

std::optional<Positions> NodeTable::sequence() const {
  if (skipped_ == 0) return {};
  Positions items = positions(0, origin_);
  // One anchor fits any stride, and an appender must go on with the frame's.
  if (items.count <= 1) items.stride = stride_;
  return items;
}

Node NodeTable::operator[](size_t number) const {
  const size_t stored = skipped_ + number;
  const bool sorted = (sorted_[stored / 8] >> (stored % 8) & 1) != 0;
  return {positions(stored, container(number)), container(number), sorted};
}

std::optional<Node> NodeTable::find(uint64_t container) const {
  const size_t number = firstFrom(container);
  if (number == size() || this->container(number) != container) return {};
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
