#pragma once

#include "index/summary/hash.hpp"
#include "write/builder.hpp"
#include "write/summarizer.hpp"

namespace cborseek {

// Cuts the items that an index builder is fed into blocks, and keeps a checksum of each, and a
// summary of each field in `paths`.
class BlockObserver final : public ItemObserver {
 public:
  // The first item will stand at `begin`.
  BlockObserver(std::span<const std::string> paths, uint64_t begin)
      : open_{{0, 0}, {begin, begin}}, summarizer_(paths) {}
  // Goes on after a log's item that ends at `end`. It rereads only the last block, unless the frame
  // lacks what is asked for.
  BlockObserver(std::span<const std::string> paths, const Snapshot& log, uint64_t end);

  void observe(Resolver& resolver, Span item) override;
  void describe(std::vector<Extension>& extensions) const override;
  void describeSettled(std::vector<SettledExtension>& extensions) const override;

 private:
  void keep(const Snapshot& log, std::span<const Block> stored, Resolver& resolver);

  // The blocks that have ended.
  Buffer packed_;
  Block open_;
  Checksum checksum_;
  Summarizer summarizer_;
};

}  // namespace cborseek
