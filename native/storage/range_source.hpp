#pragma once

#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "storage/source.hpp"

namespace cborseek {

// A file of which only some pieces are at hand. Reading any other byte throws `NotFetched`, and its
// owner fetches what is wanted and tries again, so that no thread ever waits for a network.
class RangeSource final : public Source {
 public:
  explicit RangeSource(uint64_t size) : size_(size) {}

  uint64_t size() const override { return size_; }
  Window window(Span span) const override;
  void want(Span span) const override;

  // For the thread that made it. A piece is filled in order, from its start again if a reply must
  // be asked for anew, and can be read once it is finished. Pieces do not overlap.
  void fill(Span piece, uint64_t offset, ByteView bytes);
  void finish(Span piece);
  void drop(uint64_t offset);
  // What that thread has wanted or missed since the last call. Some of it may be at hand.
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
