#include "index/node_planner.hpp"

#include "base/stack.hpp"
#include "cbor/wire/skipper.hpp"
#include "cbor/wire/tags.hpp"

namespace cborseek {
namespace {

// A node must save this many heads on an average look-up.
constexpr double kLeastWalk = 64;
// An unsorted map's keys are all compared anyway, so its entries must have this much else to skip.
constexpr double kLeastWalkPerKey = 4;

constexpr uint64_t kEntriesPerReport = 4096;

}  // namespace

void KeyOrder::add(Reader& in, Span key) {
  if (!sorted_) return;
  const std::string_view bytes = asText(in.read(key.begin, key.size()));
  sorted_ = previous_ < bytes;
  previous_ = bytes;
}

NodePlanner::Walked NodePlanner::walk(uint64_t offset, uint32_t depth) {
  uint64_t tags = 0;
  bool namedPair = false;
  Head head = readHead(in_, offset);
  for (; head.kind == Kind::Tag && head.argument != tag::kSet; head = readHead(in_, offset)) {
    namedPair = head.argument == tag::kNamedObject;
    offset += head.size;
    ++tags;
  }

  Walked walked{offset + head.size + (head.isString() ? head.argument : 0), 1};
  if (head.indefinite || head.kind == Kind::Tag || depth == kDepthCeiling)
    walked = walkOpaque(offset);
  else if (head.isContainer()) walked = walkContainer(head, offset, !namedPair, depth);
  return {walked.end, walked.heads + tags};
}

// Keys, sets and indefinite-length items hold no nodes, and count only for their size.
NodePlanner::Walked NodePlanner::walkOpaque(uint64_t offset) {
  const Head head = readHead(in_, offset);
  if (head.isDefinite(Kind::Text)) return {offset + head.size + head.argument, 1};
  Walked walked{skip(in_, offset), 0};
  forEachHead(in_, {offset, walked.end},
              [&](uint64_t /*at*/, const Head& /*head*/) { ++walked.heads; });
  return walked;
}

NodePlanner::Walked NodePlanner::walkContainer(const Head& head, uint64_t offset, bool eligible,
                                               uint32_t depth) {
  guardStack(depth, offset);
  const bool isMap = head.kind == Kind::Map;
  eligible &= head.argument >= indexMin_;
  // A map's stride depends on its order, which is known only at its end.
  const uint64_t stride = isMap ? 1 : stride_;
  const size_t firstAnchor = anchors_.size();

  KeyOrder order;
  Walked entries{offset + head.size, 0};
  double work = 0;
  const auto pass = [&](Walked child) { entries = {child.end, entries.heads + child.heads}; };
  for (uint64_t i = 0, untilAnchor = 0; i < head.argument; ++i, --untilAnchor) {
    const uint64_t start = entries.end;
    if (untilAnchor == 0) {
      untilAnchor = stride;
      if (eligible) anchors_.push_back(start);
    }
    if (progress_ != nullptr && (i + 1) % kEntriesPerReport == 0) progress_->report(start);
    work += static_cast<double>(entries.heads);
    if (isMap) {
      pass(walkOpaque(start));
      if (eligible) order.add(in_, {start, entries.end});
    }
    pass(walk(entries.end, depth + 1));
  }

  if (eligible) keepIfWorthwhile(head, offset, isMap && order.sorted(), work, firstAnchor);
  anchors_.resize(firstAnchor);
  return {entries.end, entries.heads + 1};
}

void NodePlanner::keepIfWorthwhile(const Head& head, uint64_t offset, bool sorted, double work,
                                   size_t firstAnchor) {
  const auto count = static_cast<double>(head.argument);
  const bool unsortedMap = head.kind == Kind::Map && !sorted;
  if (work < count * (unsortedMap ? kLeastWalkPerKey * count : kLeastWalk)) return;

  std::span<uint64_t> anchors = std::span(anchors_).subspan(firstAnchor);
  if (sorted) {
    const size_t kept = divideUp(anchors.size(), stride_);
    for (size_t k = 0; k < kept; ++k) anchors[k] = anchors[k * stride_];
    anchors = anchors.first(kept);
  }
  if (anchors.size() >= 2) nodes_.add(offset, head.argument, sorted, anchors);
}

}  // namespace cborseek
