#pragma once

#include <list>
#include <mutex>
#include <unordered_map>

#include "base/buffer.hpp"

namespace cborseek::zstd {

// Decompressed content: a whole frame, or a part of a large one.
using Piece = std::shared_ptr<const Buffer>;

// The pieces that were used last, by their offset in the content. Thread-safe. A piece outlives
// its eviction for as long as a reader holds it.
class PieceCache {
 public:
  PieceCache(size_t mostBytes, size_t mostPieces)
      : mostBytes_(mostBytes), mostPieces_(mostPieces) {}

  Piece find(uint64_t offset);
  void add(uint64_t offset, Piece piece);

 private:
  using Order = std::list<std::pair<uint64_t, Piece>>;

  const size_t mostBytes_;
  const size_t mostPieces_;
  std::mutex mutex_;
  Order newestFirst_;
  std::unordered_map<uint64_t, Order::iterator> byOffset_;
  size_t bytes_ = 0;
};

}  // namespace cborseek::zstd
