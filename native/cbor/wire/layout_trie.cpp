#include "cbor/wire/layout_trie.hpp"

#include "cbor/wire/tags.hpp"

namespace cborseek {
namespace {

constexpr size_t kMostNodes = 4096;
// The alternatives at a branch are tried one by one, so their number is limited.
constexpr size_t kMostRivals = 16;
// Leaves room in a step for the head of a value.
constexpr size_t kLongestEdge = LayoutStep::kWidth - 2;

// The end of a key that means the same wherever it stands, or else `kNowhere`.
size_t passPlainKey(ByteView record, size_t at) {
  Head head = parseHead(&record[at], at);
  if (head.isTag(tag::kIdentifier)) {
    at += head.size;
    head = parseHead(&record[at], at);
  }
  if (head.kind <= Kind::Negative) return at + head.size;
  return head.isDefinite(Kind::Text) ? at + head.size + head.argument : kNowhere;
}

}  // namespace

std::optional<LayoutTrie::FixedHead> LayoutTrie::FixedHead::of(const uint8_t* value) {
  const Hop hop = kHops[value[0]];
  if (hop.size == 0 || hop.change != -1) return {};
  // The booleans and `null` share a mask, and so do the integers up to 15.
  const uint8_t mask = (value[0] & 0xfc) == 0xf4 ? 0xfc : value[0] < 16 ? 0xf0 : 0xff;
  const auto length = static_cast<uint8_t>(value[1] & hop.lengthMask);
  return FixedHead{{static_cast<uint8_t>(value[0] & mask), length},
                   {mask, hop.lengthMask},
                   static_cast<uint16_t>(hop.size + length)};
}

void LayoutTrie::cutBytes(ByteView bytes, bool hasValue) {
  for (; bytes.size() > kLongestEdge; bytes = bytes.subspan(kLongestEdge))
    edges_.push_back({bytes.first(kLongestEdge), false});
  edges_.push_back({bytes, hasValue});
}

// Cuts the map at `at` into edges, the first of which starts at `from`, and returns its end. For
// any other value it cuts nothing, and returns `kNowhere`.
size_t LayoutTrie::cutMap(ByteView record, size_t from, size_t at, unsigned depth) {
  Head head = parseHead(&record[at], at);
  const bool keyless = head.kind == Kind::Tag && tag::isRecordId(head.argument);
  if (keyless) {
    at += head.size;
    head = parseHead(&record[at], at);
  }
  if (depth == 0 || (keyless ? !head.isDefinite(Kind::Array) : head.kind != Kind::Map))
    return kNowhere;

  const size_t before = edges_.size();
  at += head.size;
  cutBytes(record.subspan(from, at - from), false);
  for (uint64_t entry = 0; head.indefinite ? record[at] != kBreak : entry < head.argument;
       ++entry) {
    const size_t value = keyless ? at : passPlainKey(record, at);
    if (value == kNowhere || edges_.size() > kLongestPath) {
      edges_.resize(before);
      return kNowhere;
    }
    const size_t end = cutMap(record, at, value, depth - 1);
    if (end == kNowhere) cutBytes(record.subspan(at, value - at), true);
    at = end == kNowhere ? skipRare(record, value) : end;
  }
  if (head.indefinite) cutBytes(record.subspan(at++, 1), false);
  return at;
}

bool LayoutTrie::learn(ByteView record, uint32_t weight) {
  edges_.clear();
  if (cutMap(record, 0, 0, depth_) == kNowhere || edges_.size() > kLongestPath) return false;

  bool taught = false;
  size_t at = 0;
  for (const Edge& edge : edges_) {
    const uint8_t* value = edge.bytes.data() + edge.bytes.size();
    const std::optional<FixedHead> fixed = edge.hasValue ? FixedHead::of(value) : std::nullopt;
    std::vector<uint16_t>& children = nodes_[at].children;
    const auto known = std::ranges::find_if(children, [&](uint16_t child) {
      return nodes_[child].bytes == asText(edge.bytes) && nodes_[child].hasValue == edge.hasValue;
    });
    if (known != children.end()) {
      at = *known;
    } else {
      // A path that has branched off is always finished, so that every leaf ends a record.
      if (children.size() == kMostRivals || (!children.empty() && size() > kMostNodes)) break;
      const bool tagged =
          nodes_[at].mayHaveTags || std::ranges::any_of(edge.bytes, [](uint8_t byte) {
            return (kHops[byte].inside & kTagInside) != 0;
          });
      at = children.emplace_back(static_cast<uint16_t>(size()));
      nodes_.push_back({std::string(asText(edge.bytes)), edge.hasValue, fixed});
      nodes_.back().mayHaveTags = tagged;
      taught = true;
    }
    Node& node = nodes_[at];
    node.weight += weight;
    ++node.votes;
    if (node.lead == 0) node.usual = *value;
    node.lead = node.usual == *value ? node.lead + 1 : node.lead - 1;
    node.onlyShortText = node.onlyShortText && isShortText(*value);
    if (node.fixed && node.fixed != fixed) {
      node.fixed.reset();
      taught = true;
    }
  }
  return taught;
}

std::vector<LayoutStep> LayoutTrie::compile() const {
  std::vector<LayoutStep> steps;
  compileChildren(nodes_[0], steps);
  return steps;
}

// Guessing a size lets the next step start before the byte has come, which pays if the guess is
// right four times in five.
void LayoutTrie::setTail(LayoutStep& step, const Node& node) {
  step.usual = node.usual;
  step.usualHop = kHops[node.usual];
  const bool isScalar = step.usualHop.change == -1 && step.usualHop.inside == 0;
  step.tail = isScalar && 5 * uint64_t{node.lead} >= 3 * uint64_t{node.votes}
                  ? LayoutStep::Tail::Usual
              : node.onlyShortText ? LayoutStep::Tail::ShortText
                                   : LayoutStep::Tail::Value;
}

void LayoutTrie::compileChildren(const Node& node, std::vector<LayoutStep>& steps) const {
  std::vector<uint16_t> children = node.children;
  // A key with any value after it would hide the same key with a map after it.
  std::ranges::stable_sort(children, {}, [&](uint16_t child) {
    return std::pair(nodes_[child].hasValue, UINT32_MAX - nodes_[child].weight);
  });

  const size_t first = steps.size();
  for (const uint16_t child : children) {
    LayoutStep step;
    const Node* last = &nodes_[child];
    for (;; last = &nodes_[last->children[0]]) {
      std::ranges::copy(asBytes(last->bytes), step.bytes.begin() + step.size);
      std::fill_n(step.mask.begin() + step.size, last->bytes.size(), UINT8_MAX);
      step.size += static_cast<uint16_t>(last->bytes.size());
      if (const std::optional<FixedHead>& fixed = last->fixed) {
        std::ranges::copy(fixed->bytes, step.bytes.begin() + step.size);
        std::ranges::copy(fixed->mask, step.mask.begin() + step.size);
        step.size += fixed->size;
      }
      if (last->hasValue && !last->fixed) setTail(step, *last);
      if (step.tail != LayoutStep::Tail::None || last->children.size() != 1 ||
          step.size + nodes_[last->children[0]].bytes.size() > kLongestEdge)
        break;
    }
    step.mayHaveTags = last->mayHaveTags;
    step.endsRecord = last->children.empty();
    const size_t own = steps.size();
    step.parent = static_cast<uint16_t>(first == 0 ? 0 : own - first + 1);
    steps.push_back(step);
    compileChildren(*last, steps);
    if (child != children.back()) steps[own].rival = static_cast<uint16_t>(steps.size() - own);
  }
}

}  // namespace cborseek
