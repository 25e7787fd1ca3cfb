#include "write/observer.hpp"

#include "index/summary/packing.hpp"

namespace cborseek {

BlockObserver::BlockObserver(std::span<const std::string> paths, const Snapshot& log, uint64_t end)
    : BlockObserver(paths, log.data().begin) {
  Rereader in(log);
  const std::optional<std::vector<Block>> stored = storedBlocks(log);
  if (stored && describeItems(*stored, log)) keep(log, *stored, in.resolver());

  for (uint64_t offset = open_.bytes.end; offset < end; offset = open_.bytes.end) {
    const Span item{offset, skip(in.reader(), offset)};
    in.resolver().enter(offset);
    observe(in.resolver(), item);
  }
}

// Takes over the stored blocks, but for a last one that has room for more.
void BlockObserver::keep(const Snapshot& log, std::span<const Block> stored, Resolver& resolver) {
  const std::span<const Block> kept = stored.first(stored.size() - (stored.back().full() ? 0 : 1));
  if (kept.empty()) return;
  for (const Block& block : kept) appendBlock(packed_, block);
  open_ = kept.back().next();
  if (summarizer_.adopt(log, stored, kept.size())) return;
  for (const Block& block : kept) summarizer_.addBlock(resolver, block);
}

void BlockObserver::observe(Resolver& resolver, Span item) {
  checksum_.add(resolver.reader(), item);
  summarizer_.add(resolver, item.begin);
  ++open_.items.end;
  open_.bytes.end = item.end;
  if (!open_.full()) return;
  open_.checksum = std::exchange(checksum_, {}).value();
  appendBlock(packed_, open_);
  open_ = open_.next();
  summarizer_.endBlock();
}

void BlockObserver::describe(std::vector<Extension>& extensions) const {
  Buffer packed = packed_;
  if (open_.items.size() != 0) appendBlock(packed, {open_.items, open_.bytes, checksum_.value()});
  appendOwnHash(packed);
  extensions.push_back(kChecksumsExtension.with(std::move(packed)));
  summarizer_.describe(extensions);
}

void BlockObserver::describeSettled(std::vector<SettledExtension>& extensions) const {
  extensions.push_back(
      {std::string(kChecksumsExtension.name), kChecksumsExtension.version, packed_.view()});
  summarizer_.describeSettled(extensions);
}

}  // namespace cborseek
