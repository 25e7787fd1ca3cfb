#include "write/observer.hpp"

#include "index/summary/packing.hpp"

namespace cborseek {

BlockObserver::BlockObserver(const Summarized& paths, const Snapshot& log, uint64_t end)
    : BlockObserver(paths, log.data().begin) {
  Rereader in(log);
  const std::optional<std::vector<Block>> stored = storedBlocks(log);
  if (stored && describeItems(*stored, log)) keep(log, *stored, in.resolver());

  for (uint64_t offset = open_.bytes.end; offset < end; offset = open_.bytes.end) {
    const Span item{offset, skip(in.reader(), offset)};
    in.resolver().enter(offset);
    observe(in.resolver(), item);
  }
  catchUp();
}

// Takes over the stored blocks, but for a last one that has room for more.
void BlockObserver::keep(const Snapshot& log, std::span<const Block> stored, Resolver& resolver) {
  const std::span<const Block> kept = stored.first(stored.size() - (stored.back().full() ? 0 : 1));
  if (kept.empty()) return;
  for (const Block& block : kept) appendBlock(packed_, block);
  open_ = kept.back().next();
  for (WordSummarizer& words : words_) {
    for (const Block& block : kept.subspan(words.adopt(log, stored.size(), kept.size())))
      addBlock(words, resolver, block);
  }
  if (summarizer_.adopt(log, stored, kept.size())) return;
  for (const Block& block : kept) addBlock(summarizer_, resolver, block);
}

void BlockObserver::observe(Resolver& resolver, Span item) {
  checksum_.add(resolver.reader(), item);
  summarizer_.add(resolver, item.begin);
  for (WordSummarizer& words : words_) words.add(resolver, item.begin);
  ++open_.items.end;
  open_.bytes.end = item.end;
  if (!open_.full()) return;
  open_.checksum = std::exchange(checksum_, {}).value();
  appendBlock(packed_, open_);
  open_ = open_.next();
  summarizer_.endBlock();
  for (WordSummarizer& words : words_) words.endBlock();
}

void BlockObserver::describe(std::vector<Extension>& extensions) const {
  Buffer packed = packed_;
  if (open_.items.size() != 0) appendBlock(packed, {open_.items, open_.bytes, checksum_.value()});
  appendOwnHash(packed);
  extensions.push_back(kChecksumsExtension.with(std::move(packed)));
  summarizer_.describe(extensions);
  for (const WordSummarizer& words : words_) words.describe(extensions);
}

void BlockObserver::describeSettled(std::vector<SettledExtension>& extensions) const {
  extensions.push_back(
      {std::string(kChecksumsExtension.name), kChecksumsExtension.version, packed_.view()});
  summarizer_.describeSettled(extensions);
  for (const WordSummarizer& words : words_) words.describeSettled(extensions);
}

}  // namespace cborseek
