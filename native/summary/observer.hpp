#pragma once

#include "summary/blocks.hpp"
#include "summary/hash.hpp"

namespace cborseek {

// Cuts the items that an index builder is fed into blocks, and keeps a checksum of each.
class BlockObserver final : public ItemObserver {
 public:
  // The first item will stand at `begin`.
  explicit BlockObserver(uint64_t begin) : open_{{0, 0}, {begin, begin}} {}
  // Goes on after a log's last item. It rereads only the last block, unless the frame lacks what
  // is asked for.
  explicit BlockObserver(const Snapshot& log);

  void observe(Resolver& resolver, Span item) override;
  void describe(std::vector<Extension>& extensions) const override;

 private:
  std::vector<Block> blocks_;
  Block open_;
  Checksum checksum_;
};

}  // namespace cborseek
