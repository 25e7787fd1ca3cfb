#pragma once

#include "base/progress.hpp"
#include "cbor/resolve/resolver.hpp"
#include "index/frame_writer.hpp"
#include "index/item_scanner.hpp"
#include "index/sums.hpp"
#include "write/stripe/stripe_writer.hpp"

namespace cborseek {

struct IndexOptions {
  FileKind kind = FileKind::Sequence;
  // The number of entries from one anchor to the next. 0 writes no index.
  uint64_t stride = 16;
  uint64_t indexMin = 4;
  // A log's items get container nodes only from this size on; 0 is boring's rule.
  uint64_t leastNodeItem = uint64_t{16} << 10;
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

  // `stripes` has taken the items before `end()`.
  void describeWith(std::unique_ptr<StripeWriter> stripes) { stripes_ = std::move(stripes); }
  // `packed` is the result of `packRevisions`.
  void keepRevisions(Buffer packed) { revisions_ = std::move(packed); }

  // `summer` has taken the bytes before `end()`.
  void sumWith(PageSummer summer) { summer_ = std::move(summer); }

  // Takes whole items that stand at `end()`. Throws if the bytes are anything else.
  void add(ByteView items);

  // Takes the items of `in` from `end()` on, or just one for a document. The scanner that it
  // returns says why it stopped.
  ItemScanner addAll(Reader& in, ItemScanner::Rules rules, Progress* progress = nullptr);

  // Drafts the frame. The draft is empty in the cases where boring writes no frame.
  std::unique_ptr<FrameDraft> frame(const StripePlacing& placing = {});

  uint64_t count() const { return items_.count(); }
  uint64_t end() const { return end_; }
  size_t nodeCount() const { return nodes_.entries().size(); }
  Dictionary& dictionary() { return dictionary_; }
  // Null unless the builder makes stripes.
  StripeWriter* stripes() { return stripes_.get(); }

 private:
  friend class CheckpointWriter;

  void addItem(Reader& in, const Item& item, Progress* progress);

  IndexOptions options_;
  PositionList items_;
  NodeList nodes_;
  Layouts layouts_{0};
  Dictionary dictionary_;
  // The references of a document that has tags.
  std::optional<References> references_;
  std::unique_ptr<StripeWriter> stripes_;
  Buffer revisions_;
  std::optional<PageSummer> summer_;
  uint64_t end_;
};

}  // namespace cborseek
