#pragma once

#include <atomic>
#include <mutex>

#include "base/progress.hpp"
#include "index/anchor_pages.hpp"
#include "index/anchors.hpp"
#include "index/item_scanner.hpp"
#include "index/node_table.hpp"

namespace cborseek {

// Where a log's items are: as its frame says, or as far as a scan has had to go. Thread-safe, and
// free of locks once complete.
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
    // The items that follow the frame of a joined file. No skip may cross from before one.
    std::vector<Anchor> joins{};
    // The bytes of the frames that follow the last item.
    uint64_t frameBytes = 0;
    // Of the last good item, if a scan is to go on after it.
    std::optional<Kind> lastKind = std::nullopt;
    // Where joined logs may start whose checksums have not passed yet. Nothing if none are checked.
    std::optional<uint64_t> uncheckedFrom = std::nullopt;
    // Whether there is a sign of such logs. Without one they are not looked for.
    bool seemsJoined = false;
    // Where the data of the last sound one ends. No torn tail starts before that.
    uint64_t joinedDataEnd = 0;

    // Of an item that there is.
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

  // `known` is what needs no scan. If it is `complete`, nothing does.
  Items(const Source& source, uint64_t dataEnd, ItemScanner::Rules rules, Extent known,
        bool complete)
      : source_(source),
        dataEnd_(dataEnd),
        rules_(rules),
        extent_(std::move(known)),
        complete_(complete) {}
  // For a long sealed log. `pages` must outlive them.
  Items(const Source& source, uint64_t dataEnd, const AnchorPages& pages)
      : Items(source, dataEnd, {}, {PositionList(pages.stride()), dataEnd}, true) {
    pages_ = &pages;
  }

  // The anchor at or before an item, or nothing past the last one. Past damage it throws that.
  std::optional<Anchor> anchorFor(uint64_t position) {
    return complete() ? find(position) : scanFor(position);
  }

  // The last known anchor at or before an offset. There must be an item.
  Anchor anchorAround(uint64_t offset);

  // The positions around a known one that have no frame among them.
  Span runAround(uint64_t position);

  // The bytes that reading these items takes, which are all known. It loads their anchors.
  Span bytesOf(Span positions);

  // Whether the anchors are loaded as they are needed. `all` and `copy` then load them all.
  bool paged() const { return pages_ != nullptr; }
  // Scans what is left. It does not throw the damage that it finds.
  const Extent& all(Progress* progress = nullptr);
  // Throws if damage hides the count.
  uint64_t count();
  // Nothing unless it is known without a scan, and no damage hides it.
  std::optional<uint64_t> knownCount() const {
    return complete() && !extent_.damage ? std::optional(counted()) : std::nullopt;
  }
  uint64_t stride() const { return paged() ? pages_->stride() : extent_.positions.stride(); }
  // What is known now, without scanning.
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
