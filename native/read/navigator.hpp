#pragma once

#include "cbor/wire/layouts.hpp"
#include "read/map_search.hpp"
#include "read/record_places.hpp"

namespace cborseek {

// Moves through one snapshot, using its index where there is one and remembering what it had to
// scan where there is none. One per thread. Call `enter` before working within a top-level item.
//
// Skipped values are checked to be well-formed and no further.
class Navigator {
 public:
  explicit Navigator(std::shared_ptr<const Snapshot> snapshot,
                     std::vector<uint64_t> structuralTags = {});
  Navigator(const Navigator&) = delete;
  Navigator& operator=(const Navigator&) = delete;
  ~Navigator() = default;

  const std::shared_ptr<const Snapshot>& snapshot() const { return snapshot_; }
  const std::vector<uint64_t>& structuralTags() const { return structuralTags_; }
  Resolver& resolver() { return resolver_; }
  void enter(uint64_t item) { resolver_.enter(item); }

  // The value at a place as navigation sees it; see `Resolver::open`.
  CBORSEEK_INLINE Value open(Place place) {
    const Value value = resolver_.resolve(place);
    return value.kind == Kind::Tag ? resolver_.open(value, structuralTags_) : value;
  }

  // The offset after the value at a place.
  uint64_t end(Place place);

  // Returns the offset of a log's item. Skips fewer than `stride` items, and none for the neighbour
  // of the item last requested.
  CBORSEEK_INLINE std::optional<uint64_t> item(uint64_t position) {
    adviseFor(position);
    const uint64_t along = position - trail_.first;
    // In an indexed log, the end of every item but the last is the start of another.
    const bool onTrail = trail_.container == kLog && position < indexedItems_ &&
                         along < std::min(trail_.offsets.size(), kLongestTrail);
    const uint64_t offset = onTrail ? trail_.offsets[along] : seekItem(position);
    return offset != kNoItem ? std::optional(offset) : std::nullopt;
  }
  // Returns the span of an existing item, whose end may be an estimate. Unlike `item`, it does not
  // change the access advice given to the OS, so a scan can call it.
  Span locate(uint64_t position);
  // Prefetches items that will be requested soon, so that their cache misses overlap.
  void expect(std::span<const uint64_t> positions);
  // The position of the item that holds an offset, if that is known without a scan.
  std::optional<uint64_t> positionAt(uint64_t offset);

  // Returns the number of entries in an array or a map. Only an indefinite-length container or a
  // shaped row needs a scan.
  uint64_t length(const Value& container);
  // Costs the same as `item`. An array without a node must first be scanned up to `position`.
  std::optional<Place> element(const Value& array, uint64_t position);
  // Anchors for all of an array that is not `Cells`. Valid until the next call on this navigator.
  Positions positions(const Value& array);

  std::optional<Place> member(const Value& map, Key key) { return maps_.find(map, key); }

  // Some of the values from `offset` on, as `Layouts::fit` gives them.
  std::span<const Layouts::Fit> fit(uint64_t offset, uint64_t items);
  const Layouts& layouts() const { return layouts_; }

  // Records the end of the value last found by position, so that finding the next needs no skip.
  void passed(Span value) {
    if (!trail_.offsets.empty() && trail_.offsets.back() == value.begin)
      trail_.offsets.push_back(value.end);
  }

 private:
  // Stands for the log itself where a trail names its container.
  static constexpr uint64_t kLog = UINT64_MAX;
  static constexpr uint64_t kNoItem = UINT64_MAX;
  static constexpr size_t kLongestTrail = 4096;

  // Entries of the log or of one array, from `first` on, whose offsets are known.
  struct Trail {
    uint64_t container = 0;
    uint64_t first = 0;
    std::vector<uint64_t> offsets;
  };

  // The part of an array without a node that has been scanned.
  struct ScannedArray {
    PositionList positions;
    // The offset of the last element in `positions`.
    uint64_t last;
  };

  void prefetchFrom(const Items::Anchor& anchor, uint64_t position) const;
  uint64_t pass(uint64_t offset, uint64_t items);
  uint64_t seekItem(uint64_t position);
  std::optional<Items::Anchor> anchorFor(uint64_t position);
  uint64_t walk(uint64_t container, const Items::Anchor& anchor, uint64_t position);
  Positions scanArray(const Value& array, uint64_t position);
  void adviseFor(uint64_t position);

  std::shared_ptr<const Snapshot> snapshot_;
  std::vector<uint64_t> structuralTags_;
  Resolver resolver_;
  MapSearch maps_;
  Layouts layouts_{0};
  RecordPlaces places_{*snapshot_};
  uint64_t indexedItems_;
  const Items::Extent* indexed_;
  // The anchors that `expect` has looked up, the next one last.
  std::vector<std::pair<uint64_t, Items::Anchor>> expected_;
  Trail trail_;
  std::unordered_map<uint64_t, ScannedArray> arrays_;
  uint64_t lastPosition_ = 0;
  int jumpiness_ = 0;
};

}  // namespace cborseek
