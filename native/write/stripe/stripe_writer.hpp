#pragma once

#include <deque>

#include "write/stripe/stripe_job.hpp"
#include "write/stripe/stripe_store.hpp"

namespace cborseek {

// Where a log's data is, once an index builder has taken it.
struct DataHome {
  // The log's file, if each item is written there first. Otherwise they are kept in memory until
  // their stripe is built.
  std::shared_ptr<const File> file{};
  // The name of a file beside which there is room for a scratch file. It may be empty.
  std::string neighbour{};
};

// Cuts a log's items into blocks and stripes, and has those built on other threads.
class StripeWriter {
 public:
  // A scan of so many bytes takes about as long as loading a stripe's pieces.
  static constexpr uint64_t kFewDataBytes = uint64_t{256} << 10;

  // The first item will stand at `begin`. It throws for a bad path.
  StripeWriter(Coverage coverage, DataHome home, uint64_t begin);

  // Goes on after the item of `log` that ends at `end`. It takes over the stripes that it can, and
  // builds the others. After damaged data it makes no more.
  void resume(const Snapshot& log, uint64_t end);

  // Announces items that are about to be added, since the file may hold a guard in place of their
  // first bytes.
  void expect(ByteView items, uint64_t offset);
  // `dictionary` has the item's definitions.
  CBORSEEK_INLINE void add(Reader& in, Span item, const Dictionary& dictionary) {
    if (isStopped_) return;
    if (!home_.file) in.appendTo(held_, item);
    ++open_.items.end;
    open_.bytes.end = item.end;
    if (open_.full()) endBlock(dictionary);
  }

  // Returns the store with the full stripes built so far. With `waits`, waits for all of them.
  StripeStore& store(bool waits);

  // Builds all that a frame would need now, so that `describe` is quick.
  void finish(const Dictionary& dictionary);
  void describe(std::vector<Extension>& extensions, const Dictionary& dictionary,
                const StripePlacing& placing);

 private:
  void endBlock(const Dictionary& dictionary);
  void endStripe(const Dictionary& dictionary);
  std::unique_ptr<StripeJob> jobFor(const std::vector<Block>& blocks, const Dictionary& dictionary,
                                    Buffer held) const;
  bool adopt(const Stripes& stored, size_t number);

  const Coverage coverage_;
  const DataHome home_;
  // Whether the writer has stopped making stripes.
  bool isStopped_;
  StripeStore store_;
  // The full stripes that follow those of the store.
  std::deque<std::unique_ptr<StripeJob>> jobs_;

  // The stripe that is not yet full: its blocks, the definitions before it and, if there is no
  // file, its bytes.
  std::vector<Block> blocks_;
  Block open_;
  Dictionary before_;
  Buffer held_;
  // The last build of the unfinished stripe, which may cover fewer items than it has now.
  std::optional<BuiltStripe> last_;

  // The first bytes that were added, and their offset.
  Buffer first_;
  uint64_t firstAt_ = 0;
};

}  // namespace cborseek
