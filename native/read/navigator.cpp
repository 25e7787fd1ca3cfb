#include "read/navigator.hpp"

#include "cbor/resolve/children.hpp"

namespace cborseek {
namespace {

// A position below this is reached by skipping, which costs less than keeping anchors.
constexpr uint64_t kNearPosition = 32;
constexpr size_t kKeptArrays = 256;

}  // namespace

Navigator::Navigator(std::shared_ptr<const Snapshot> snapshot, std::vector<uint64_t> structuralTags)
    : snapshot_(std::move(snapshot)),
      structuralTags_(std::move(structuralTags)),
      resolver_(snapshot_->resolver()),
      maps_(resolver_, snapshot_->nodes()),
      indexedItems_(snapshot_->itemsIndexed() ? snapshot_->items().count() : 0),
      indexed_(indexedItems_ != 0 && !snapshot_->items().paged() ? &snapshot_->items().all()
                                                                 : nullptr) {}

uint64_t Navigator::end(Place place) {
  Reader& in = resolver_.reader();
  return place.cellTag != 0 ? skip(in, place) : skip(in, snapshot_->nodes(), place.offset);
}

CBORSEEK_INLINE std::optional<Items::Anchor> Navigator::anchorFor(uint64_t position) {
  const bool isNext = trail_.container == kLog && position == trail_.first + trail_.offsets.size();
  if (const auto exact = isNext ? std::nullopt : places_.find(position)) return exact;
  if (indexed_ != nullptr && position < indexedItems_) return indexed_->anchorFor(position);
  return snapshot_->items().anchorFor(position);
}

uint64_t Navigator::seekItem(uint64_t position) {
  if (!expected_.empty() && expected_.back().first == position) {
    const uint64_t offset = walk(kLog, expected_.back().second, position);
    expected_.pop_back();
    return offset;
  }
  const std::optional<Items::Anchor> anchor = anchorFor(position);
  return anchor ? walk(kLog, *anchor, position) : kNoItem;
}

Span Navigator::locate(uint64_t position) {
  std::optional<Items::Anchor> anchor = places_.find(position);
  if (!anchor) anchor = snapshot_->items().anchorFor(position);
  if (!anchor) throw Error(code::kBadIndex, "its stripes describe a record that it does not have");
  const uint64_t offset =
      anchor->position == position ? anchor->offset : walk(kLog, *anchor, position);
  return {offset, offset + anchor->itemSize};
}

// Read-ahead makes a cold seek several times slower, and its absence a cold scan far slower still.
// The advice follows what the last few calls did.
void Navigator::adviseFor(uint64_t position) {
  constexpr int kSettled = 8;
  const bool jump = position - lastPosition_ + 1 > 2;
  lastPosition_ = position;
  if (jump && jumpiness_ < kSettled && ++jumpiness_ == kSettled)
    snapshot_->source().advise(Access::Random);
  if (!jump && jumpiness_ > 0 && --jumpiness_ == 0) snapshot_->source().advise(Access::Sequential);
}

// Each skipped head depends on the one before, so without this every cache miss waits its turn.
void Navigator::prefetchFrom(const Items::Anchor& anchor, uint64_t position) const {
  constexpr uint64_t kMost = 4096;
  const uint64_t length = std::min((position - anchor.position + 1) * anchor.itemSize, kMost);
  snapshot_->content().warm({anchor.offset, anchor.offset + length + LayoutStep::kWidth});
}

void Navigator::expect(std::span<const uint64_t> positions) {
  expected_.clear();
  for (size_t k = positions.size(); k-- > 0;) {
    const auto anchor = positions[k] < indexedItems_ && !snapshot_->options().remote
                            ? anchorFor(positions[k])
                            : std::nullopt;
    if (anchor) expected_.emplace_back(positions[k], *anchor);
  }
  for (size_t k = expected_.size(); k-- > 0;) prefetchFrom(expected_[k].second, expected_[k].first);
}

std::span<const Layouts::Fit> Navigator::fit(uint64_t offset, uint64_t items) {
  Reader& in = resolver_.reader();
  if (!layouts_.awake() || !in.contains(offset, 1)) return {};
  return layouts_.fit(in.atLeast(offset, 1), items);
}

uint64_t Navigator::pass(uint64_t offset, uint64_t items) {
  while (items != 0) {
    const std::span<const Layouts::Fit> run = fit(offset, items);
    for (const Layouts::Fit& item : run) offset += item.size;
    items -= run.size();
    if (!run.empty()) continue;
    const uint64_t skipped = layouts_.resting() ? items : 1;
    offset = skip(resolver_.reader(), snapshot_->nodes(), offset, skipped);
    items -= skipped;
  }
  return offset;
}

uint64_t Navigator::walk(uint64_t container, const Items::Anchor& anchor, uint64_t position) {
  std::vector<uint64_t>& offsets = trail_.offsets;
  const auto restart = [&](uint64_t first, uint64_t offset) {
    trail_.container = container;
    trail_.first = first;
    offsets.assign(1, offset);
  };

  const uint64_t pastTrail = trail_.first + offsets.size();
  // A trail that has run into the frame of a joined file misses the next anchor.
  const uint64_t anchored = anchor.position - trail_.first;
  const bool onTrail = trail_.container == container && !offsets.empty() &&
                       (anchored >= offsets.size() || offsets[anchored] == anchor.offset);
  if (onTrail && position + 1 == trail_.first) {
    // Someone is going backwards, and will want the entries in between.
    const uint64_t first =
        position - std::min<uint64_t>(position - anchor.position, kLongestTrail - 1);
    restart(first, pass(anchor.offset, first - anchor.position));
  } else if (!onTrail || position < trail_.first || position > pastTrail ||
             anchor.position >= pastTrail) {
    const uint64_t distance = position - anchor.position;
    prefetchFrom(anchor, position);
    restart(position, pass(anchor.offset, distance));
  }

  while (trail_.first + offsets.size() <= position) offsets.push_back(pass(offsets.back(), 1));
  const uint64_t offset = offsets[position - trail_.first];
  if (position - trail_.first >= kLongestTrail) restart(position, offset);
  return offset;
}

std::optional<uint64_t> Navigator::positionAt(uint64_t offset) {
  const uint64_t count = snapshot_->items().known();
  if (count == 0) return {};
  const Items::Anchor anchor = snapshot_->items().anchorAround(offset);
  const uint64_t last = std::min(count, snapshot_->items().runAround(anchor.position).end) - 1;
  uint64_t position = anchor.position;
  try {
    for (uint64_t at = anchor.offset; position < last && (at = end({at})) <= offset;) ++position;
  } catch (const Error&) {
    return position;
  }
  return position;
}

uint64_t Navigator::length(const Value& container) {
  const bool worthKeeping = container.indefinite && container.kind == Kind::Array &&
                            element(container, kNearPosition).has_value();
  return worthKeeping ? positions(container).count : countChildren(resolver_, container);
}

std::optional<Place> Navigator::element(const Value& array, uint64_t position) {
  if (!array.indefinite && position >= array.argument) return {};
  if (const std::optional<CellType> cell = cellTypeOf(array.cellTag)) {
    return Place{array.body + position * cell->width, 0, array.cellTag};
  }

  const std::optional<Node> node = snapshot_->nodes().find(array.head);
  const bool indexed = node && node->count == array.argument && !array.indefinite;
  if (!indexed && position < kNearPosition) {
    Children elements(resolver_, array);
    for (; elements.next(); elements.pass(end(elements.value()))) {
      if (elements.position() == position) return elements.value();
    }
    return {};
  }

  const Positions known = indexed ? Positions(*node) : scanArray(array, position);
  if (position >= known.count) return {};
  const uint64_t k = position / known.stride;
  const uint64_t itemSize = k == 0 ? 0 : known.anchors.delta(k) / known.stride;
  return Place{walk(array.head, {k * known.stride, known.anchors[k], itemSize}, position),
               array.rowKeys};
}

Positions Navigator::positions(const Value& array) {
  const std::optional<Node> node = snapshot_->nodes().find(array.head);
  if (node && node->count == array.argument && !array.indefinite)
    return {node->anchors, node->count, node->stride};
  return scanArray(array, UINT64_MAX);
}

// An element is skipped only when a later one is wanted, so an array that was never finished is
// readable up to its cut.
Positions Navigator::scanArray(const Value& array, uint64_t position) {
  if (arrays_.size() >= kKeptArrays && !arrays_.contains(array.head)) {
    // The longest scan is the one most worth keeping.
    const auto count = [](const auto& entry) { return entry.second.positions.count(); };
    auto longest = arrays_.extract(std::ranges::max_element(arrays_, {}, count));
    arrays_.clear();
    arrays_.insert(std::move(longest));
  }
  ScannedArray& scanned =
      arrays_.try_emplace(array.head, ScannedArray{PositionList(kScanStride), array.body})
          .first->second;

  Children elements(resolver_, array);
  for (uint64_t count = scanned.positions.count(); count <= position; ++count) {
    if (!array.indefinite && count == array.argument) break;
    elements.seek(count, count == 0 ? array.body : end({scanned.last}));
    if (!elements.next()) break;
    scanned.last = elements.offset();
    scanned.positions.add(scanned.last);
  }
  return scanned.positions.view();
}

}  // namespace cborseek
