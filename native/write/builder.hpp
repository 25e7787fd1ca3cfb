#pragma once

#include "base/progress.hpp"
#include "cbor/resolve/resolver.hpp"
#include "index/frame_writer.hpp"
#include "index/item_scanner.hpp"
#include "index/sums.hpp"

namespace cborseek {

struct IndexOptions {
  FileKind kind = FileKind::Sequence;
  // 0 is no index.
  uint64_t stride = 16;
  uint64_t indexMin = 4;
  // A log's items get container nodes only from this size on; 0 is boring's rule.
  uint64_t leastNodeItem = uint64_t{16} << 10;
};

struct SettledExtension {
  std::string name;
  uint64_t version;
  ByteView bytes;
};

// Sees every item that an index builder is fed, and adds extensions to its frame.
class ItemObserver {
 public:
  ItemObserver() = default;
  ItemObserver(const ItemObserver&) = delete;
  ItemObserver& operator=(const ItemObserver&) = delete;
  virtual ~ItemObserver() = default;

  // `resolver` has entered the item.
  virtual void observe(Resolver& resolver, Span item) = 0;
  // Finishes with the items so far, whose resolver, bytes or dictionary are about to change.
  virtual void catchUp() {}
  // May be called more than once, with more items in between.
  virtual void describe(std::vector<Extension>& extensions) const = 0;
  // The start of each extension that no later item can change. Valid until the next item.
  virtual void describeSettled(std::vector<SettledExtension>& extensions) const = 0;
};

// The index-builder seam. Writing, sealing, appending and recovery all feed it encoded items.
// Only the index itself stays in memory.
class IndexBuilder {
 public:
  // The first item will stand at `begin`.
  IndexBuilder(const IndexOptions& options, uint64_t begin);
  // Goes on after a log's last indexed item, which ends at `end`, with that log's stride.
  IndexBuilder(const IndexOptions& options, PositionList items, NodeList nodes,
               Dictionary dictionary, uint64_t end);

  void observeWith(std::unique_ptr<ItemObserver> observer) {
    observers_.push_back(std::move(observer));
  }

  // `summer` has taken the bytes before `end()`.
  void sumWith(PageSummer summer) { summer_ = std::move(summer); }

  // Takes whole items that stand at `end()`. Throws if the bytes are anything else.
  void add(ByteView items);

  // Takes the items of `in` from `end()` on, or just one for a document. The scanner that it
  // returns says why it stopped.
  ItemScanner addAll(Reader& in, ItemScanner::Rules rules, Progress* progress = nullptr);

  // Empty where boring writes none.
  Buffer frame();

  uint64_t count() const { return items_.count(); }
  uint64_t end() const { return end_; }
  size_t nodeCount() const { return nodes_.entries().size(); }
  Dictionary& dictionary() { return definitions_.dictionary(); }

 private:
  friend class CheckpointWriter;

  void catchUp();
  void addItem(Resolver& resolver, const Item& item, Progress* progress);

  IndexOptions options_;
  PositionList items_;
  NodeList nodes_;
  Layouts layouts_{0};
  Definitions definitions_;
  // Of a document that has tags.
  std::optional<References> references_;
  std::vector<std::unique_ptr<ItemObserver>> observers_;
  std::optional<PageSummer> summer_;
  uint64_t end_;
};

}  // namespace cborseek
