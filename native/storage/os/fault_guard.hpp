#pragma once

#include <atomic>

#include "base/bytes.hpp"

namespace cborseek {

enum class Fault : uint8_t { None, Truncated, Unreadable };

// Turns the SIGBUS of a mapping into a flag, on whichever thread it strikes. Windows
// refuses to truncate a mapped file, so there the guard is never armed.
class FaultGuard {
 public:
  struct Slot {
    std::atomic<bool> taken = false;
    std::atomic<Fault> fault = Fault::None;
    std::atomic<int> descriptor = -1;
    std::atomic<uint8_t*> begin = nullptr;
    std::atomic<size_t> size = 0;
  };

  // `descriptor` is the file's descriptor if the file is mapped from its start, and otherwise -1.
  void arm(std::span<uint8_t> region, int descriptor);
  // Call this before unmapping the region, since its addresses may then be reused.
  void disarm();

  Fault fault() const {
    return slot_ != nullptr ? slot_->fault.load(std::memory_order_relaxed) : Fault::None;
  }

 private:
  Slot* slot_ = nullptr;
};

}  // namespace cborseek
