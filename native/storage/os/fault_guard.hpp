#pragma once

#include <atomic>

#include "base/bytes.hpp"

namespace cborseek {

// Turns the SIGBUS of a truncated mapping into a flag, on whichever thread it strikes. Windows
// refuses to truncate a mapped file, so there the guard is never armed.
class FaultGuard {
 public:
  struct Slot {
    std::atomic<bool> taken = false;
    std::atomic<bool> faulted = false;
    std::atomic<uint8_t*> begin = nullptr;
    std::atomic<size_t> size = 0;
  };

  void arm(std::span<uint8_t> region);
  // Must come before the region is unmapped, since its addresses are then anyone's.
  void disarm();

  bool faulted() const {
    return slot_ != nullptr && slot_->faulted.load(std::memory_order_relaxed);
  }

 private:
  Slot* slot_ = nullptr;
};

}  // namespace cborseek
