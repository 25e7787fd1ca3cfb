#include "summary/observer.hpp"

#include "wire/skipper.hpp"

namespace cborseek {

BlockObserver::BlockObserver(const Snapshot& log) : BlockObserver(log.data().begin) {
  const StableSource stable(log.source(), StableSource::kScan);
  Resolver resolver(Reader(stable, log.data().end), log.definitions(), {.maxDepth = kDepthCeiling});
  blocks_ = storedBlocks(log).value_or(std::vector<Block>());
  // A block that does not match stays as it is, so that an append does not hide its damage.
  if (!blocks_.empty() && !blocks_.back().full() && blocks_.back().matches(resolver.reader()))
    blocks_.pop_back();
  if (!blocks_.empty()) open_ = blocks_.back().next();

  for (uint64_t offset = open_.bytes.end; offset < log.data().end; offset = open_.bytes.end) {
    resolver.enter(offset);
    observe(resolver, {offset, skip(resolver.reader(), offset)});
  }
}

void BlockObserver::observe(Resolver& resolver, Span item) {
  checksum_.add(resolver.reader(), item);
  ++open_.items.end;
  open_.bytes.end = item.end;
  if (!open_.full()) return;
  open_.checksum = std::exchange(checksum_, {}).value();
  blocks_.push_back(open_);
  open_ = open_.next();
}

void BlockObserver::describe(std::vector<Extension>& extensions) const {
  std::vector<Block> blocks = blocks_;
  if (open_.items.size() != 0) blocks.push_back({open_.items, open_.bytes, checksum_.value()});
  extensions.push_back(kChecksumsExtension.with(packBlocks(blocks)));
}

}  // namespace cborseek
