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
  static constexpr size_t kMostBytes = size_t{32} << 20;
  // Few enough that the memory of small frames is reused while the processor still has it cached.
  static constexpr size_t kMostPieces = 128;

  Piece find(uint64_t offset);
  void add(uint64_t offset, Piece piece);

 private:
  using Order = std::list<std::pair<uint64_t, Piece>>;

  std::mutex mutex_;
  Order newestFirst_;
  std::unordered_map<uint64_t, Order::iterator> byOffset_;
  size_t bytes_ = 0;
};

}  // namespace cborseek::zstd
