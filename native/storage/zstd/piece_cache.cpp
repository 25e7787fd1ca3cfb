#include "storage/zstd/piece_cache.hpp"

namespace cborseek::zstd {

Piece PieceCache::find(uint64_t offset) {
  const std::scoped_lock lock(mutex_);
  const auto found = byOffset_.find(offset);
  if (found == byOffset_.end()) return nullptr;
  newestFirst_.splice(newestFirst_.begin(), newestFirst_, found->second);
  return found->second->second;
}

void PieceCache::add(uint64_t offset, Piece piece) {
  // Allocated before the lock is taken, and freed after it is released.
  Order fresh;
  Order evicted;
  fresh.emplace_back(offset, std::move(piece));

  const std::scoped_lock lock(mutex_);
  if (!byOffset_.try_emplace(offset, fresh.begin()).second) return;
  bytes_ += fresh.front().second->size();
  newestFirst_.splice(newestFirst_.begin(), fresh);
  while (bytes_ > mostBytes_ || newestFirst_.size() > mostPieces_) {
    const auto oldest = std::prev(newestFirst_.end());
    bytes_ -= oldest->second->size();
    byOffset_.erase(oldest->first);
    evicted.splice(evicted.end(), newestFirst_, oldest);
  }
}

}  // namespace cborseek::zstd
