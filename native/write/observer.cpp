#include "write/observer.hpp"

namespace cborseek {

BlockObserver::BlockObserver(std::span<const std::string> paths, const Snapshot& log)
    : BlockObserver(paths, log.data().begin) {
  Rereader in(log);
  const std::optional<std::vector<Block>> stored = storedBlocks(log);
  if (stored && !stored->empty() && stored->back().items.end == log.items().count())
    keep(log, *stored, in.resolver());

  for (uint64_t offset = open_.bytes.end; offset < log.data().end; offset = open_.bytes.end) {
    const Span item{offset, skip(in.reader(), offset)};
    in.resolver().enter(offset);
    observe(in.resolver(), item);
  }
}

// Takes over the stored blocks, but for a last one that has room for more. If that one does not
// match its checksum it stays as it is, so that an append does not hide the damage.
void BlockObserver::keep(const Snapshot& log, std::span<const Block> stored, Resolver& resolver) {
  const bool reopen = !stored.back().full() && stored.back().matches(resolver.reader());
  blocks_.assign(stored.begin(), stored.end() - (reopen ? 1 : 0));
  if (blocks_.empty()) return;
  open_ = blocks_.back().next();
  if (summarizer_.adopt(log, stored, blocks_.size())) return;
  for (const Block& block : blocks_) summarizer_.addBlock(resolver, block);
}

void BlockObserver::observe(Resolver& resolver, Span item) {
  checksum_.add(resolver.reader(), item);
  summarizer_.add(resolver, item.begin);
  ++open_.items.end;
  open_.bytes.end = item.end;
  if (!open_.full()) return;
  open_.checksum = std::exchange(checksum_, {}).value();
  blocks_.push_back(open_);
  open_ = open_.next();
  summarizer_.endBlock();
}

void BlockObserver::describe(std::vector<Extension>& extensions) const {
  std::vector<Block> blocks = blocks_;
  if (open_.items.size() != 0) blocks.push_back({open_.items, open_.bytes, checksum_.value()});
  extensions.push_back(kChecksumsExtension.with(packBlocks(blocks)));
  summarizer_.describe(extensions);
}

}  // namespace cborseek
