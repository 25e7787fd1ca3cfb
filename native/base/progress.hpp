#pragma once

#include <atomic>

#include "base/error.hpp"

namespace cborseek {

// On a pool thread, yields to other jobs. The caller must hold no lock.
void giveWay();

// Shared by a long operation and the thread that watches or cancels it.
class Progress {
 public:
  void setTotal(uint64_t bytes) { total_.store(bytes, std::memory_order_relaxed); }

  // Starts the next of several passes, which accounts for `share` of the remaining total.
  void startPass(double share) {
    passBegin_ = done();
    // A pass may have gone past the total, which is only an estimate.
    const auto spent = static_cast<double>(done() < total() ? done() : total());
    passScale_ = total() == 0 ? share : share * (1 - spent / static_cast<double>(total()));
  }

  // Records progress and yields to other jobs, so the caller must hold no lock. Throws `ABORT_ERR`
  // if the operation was cancelled.
  void report(uint64_t bytes) {
    giveWay();
    mark(bytes);
  }

  // Like `report`, but does not yield. Use it in a step that other threads may be waiting for.
  void mark(uint64_t bytes) {
    done_.store(passBegin_ + static_cast<uint64_t>(static_cast<double>(bytes) * passScale_),
                std::memory_order_relaxed);
    throwIfCancelled();
  }

  void throwIfCancelled() const {
    if (cancelled()) throw Error(code::kAborted, "the operation was aborted");
  }

  void cancel() { cancelled_.store(true, std::memory_order_relaxed); }
  bool cancelled() const { return cancelled_.load(std::memory_order_relaxed); }
  uint64_t done() const { return done_.load(std::memory_order_relaxed); }
  uint64_t total() const { return total_.load(std::memory_order_relaxed); }

 private:
  std::atomic<uint64_t> done_ = 0;
  std::atomic<uint64_t> total_ = 0;
  std::atomic<bool> cancelled_ = false;
  uint64_t passBegin_ = 0;
  double passScale_ = 1;
};

}  // namespace cborseek
