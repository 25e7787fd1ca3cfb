#pragma once

#include <atomic>
#include <mutex>

#include "base/progress.hpp"
#include "index/anchor_pages.hpp"
#include "index/anchors.hpp"
#include "index/item_scanner.hpp"
#include "index/node_table.hpp"

namespace cborseek {

// The offsets of a log's items, taken from its frame or found by scanning on demand. Thread-safe,
// and lock-free once complete.
class Items {
 public:
  // An item to start skipping from.
  struct Anchor {
    uint64_t position;
    uint64_t offset;
    // A guess at the bytes of one item, for prefetching.
    uint64_t itemSize;
  };

  struct Extent {
    PositionList positions;
    // The end of the last good item. Anything between here and data-end is a torn tail, unless
    // there is `damage`.
    uint64_t end;
    std::optional<Error> damage = std::nullopt;
    // The first item after each frame of a joined file. A skip must not cross one of these.
    std::vector<Anchor> joins{};
    // The bytes of the frames that follow the last item.
    uint64_t frameBytes = 0;
    // The kind of the last good item, set if a scan will resume after that item.
    std::optional<Kind> lastKind = std::nullopt;
    // The offset from which joined logs have yet to be verified. Empty if checking is off.
    std::optional<uint64_t> uncheckedFrom = std::nullopt;
    // Whether the file shows a sign of joined logs. They are searched for only if it does.
    bool seemsJoined = false;
    // The data-end of the last intact joined log. A torn tail cannot start before this offset.
    uint64_t joinedDataEnd = 0;

    // The position must be less than the item count.
    CBORSEEK_INLINE Anchor anchorFor(uint64_t position) const {
      const Positions view = positions.view();
      const uint64_t k = position / view.stride;
      const Anchor anchor{k * view.stride, view.anchors[k], end / view.count};
      return joins.empty() ? anchor : afterJoins(anchor, position);
    }
    Anchor afterJoins(Anchor anchor, uint64_t position) const;
    // Sets `lastKind`, so that a scan can go on, unless the last items cannot be read.
    void findLastItem(Reader& in, const NodeTable& nodes);
  };

  // `known` holds the items that need no scan. `complete` says that there are no others.
  Items(const Source& source, uint64_t dataEnd, ItemScanner::Rules rules, Extent known,
        bool complete)
      : source_(source),
        dataEnd_(dataEnd),
        rules_(rules),
        extent_(std::move(known)),
        complete_(complete) {}
  // For a long sealed log, whose anchors load on demand. `pages` must outlive this object.
  Items(const Source& source, uint64_t dataEnd, const AnchorPages& pages)
      : Items(source, dataEnd, {}, {PositionList(pages.stride()), dataEnd}, true) {
    pages_ = &pages;
  }

  // Returns the anchor at or before an item, or nothing past the last item. If damage hides the
  // item, throws that damage.
  std::optional<Anchor> anchorFor(uint64_t position) {
    return complete() ? find(position) : scanFor(position);
  }

  // The last known anchor at or before an offset. There must be an item.
  Anchor anchorAround(uint64_t offset);

  // Returns the range of positions around a known `position` that no frame interrupts.
  Span runAround(uint64_t position);

  // Returns the bytes needed to read these items, and loads their anchors. The items must be known.
  Span bytesOf(Span positions);

  // Whether the anchors are loaded as they are needed. `all` and `copy` then load them all.
  bool paged() const { return pages_ != nullptr; }
  // Scans the rest of the log. Damage is stored in the result, not thrown.
  const Extent& all(Progress* progress = nullptr);
  // Throws if damage hides the count.
  uint64_t count();
  // Returns the count, or nothing if it needs a scan or damage hides it.
  std::optional<uint64_t> knownCount() const {
    return complete() && !extent_.damage ? std::optional(counted()) : std::nullopt;
  }
  uint64_t stride() const { return paged() ? pages_->stride() : extent_.positions.stride(); }
  // These three return the count, end offset and extent of the items found so far, without
  // scanning.
  uint64_t known();
  uint64_t knownEnd();
  Extent copy();
  // Whether the last known item still ends where it did. `in` reads a later state of the file.
  bool stillEndIn(Reader& in, const NodeTable& nodes);

  bool complete() const { return complete_.load(std::memory_order_acquire); }

 private:
  uint64_t counted() const {
    return paged() ? pages_->count() : std::min(extent_.positions.count(), soundItems_);
  }
  Anchor pagedAnchor(uint64_t k) const {
    return {k * stride(), (*pages_)[k], dataEnd_ / counted()};
  }

  std::optional<Anchor> find(uint64_t position) const {
    if (position >= counted()) [[unlikely]] {
      throwDamage();
      return {};
    }
    return paged() ? pagedAnchor(position / stride()) : extent_.anchorFor(position);
  }

  Anchor knownAnchorAround(uint64_t offset) const;
  std::optional<Anchor> scanFor(uint64_t position);
  void scanMore();
  bool scanStep(ItemScanner& scanner);
  bool mustCheckJoined() const {
    return extent_.seemsJoined && extent_.uncheckedFrom && !joinedChecked_;
  }
  bool stoppedShortOfFrame() const;
  void checkJoined();
  void stopAt(Span badPage);
  bool isStray(Span frame) const;
  bool swallowsRecords(Reader& in) const;
  void throwDamage() const;
  void loadPages();

  const Source& source_;
  uint64_t dataEnd_;
  ItemScanner::Rules rules_;
  std::mutex mutex_;
  Extent extent_;
  std::atomic<bool> complete_;
  const AnchorPages* pages_ = nullptr;
  bool joinedChecked_ = false;
  // The first page of a joined log that fails its checksum, and the number of items before it.
  std::optional<Span> badPage_;
  uint64_t soundItems_ = UINT64_MAX;
};

}  // namespace cborseek
