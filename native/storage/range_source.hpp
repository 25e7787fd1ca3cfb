#pragma once

#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "storage/source.hpp"

namespace cborseek {

// A remote file of which only some pieces have been fetched. Reading any other byte throws
// `NotFetched`. The owner then fetches the wanted ranges and retries, so that no thread waits for
// the network.
class RangeSource final : public Source {
 public:
  explicit RangeSource(uint64_t size) : size_(size) {}

  uint64_t size() const override { return size_; }
  Window window(Span span) const override;
  void want(Span span) const override;

  // Only the thread that created the source may call these. A piece is filled in order, restarts
  // from its beginning if a request is retried, and is readable after `finish`. Pieces must not
  // overlap.
  void fill(Span piece, uint64_t offset, ByteView bytes);
  void finish(Span piece);
  void drop(uint64_t offset);
  // Returns the ranges that the creating thread has wanted or missed since the last call. Some may
  // already have been fetched.
  std::vector<Span> takeWanted() const { return std::exchange(wanted_, {}); }

 private:
  Window pieceAt(Span span) const;

  const uint64_t size_;
  const std::thread::id owner_ = std::this_thread::get_id();
  mutable std::vector<Span> wanted_;
  std::map<uint64_t, Buffer> coming_;
  mutable std::mutex mutex_;
  std::map<uint64_t, std::shared_ptr<const Buffer>> pieces_;
};

}  // namespace cborseek
