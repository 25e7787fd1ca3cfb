#pragma once

#include <atomic>
#include <mutex>
#include <vector>

namespace cborseek {

// The parts of a long table, each made when it is first asked for and then kept. Thread-safe.
template <class Part>
class OnDemand {
 public:
  explicit OnDemand(size_t parts) : slots_(parts) {}

  size_t size() const { return slots_.size(); }

  // If `make` throws, the next call tries again.
  template <class Make>
  const Part& get(size_t number, Make make) const {
    Slot& slot = slots_.at(number);
    if (!slot.made.load(std::memory_order_acquire)) [[unlikely]] {
      const std::scoped_lock lock(mutex_);
      if (!slot.made.load(std::memory_order_relaxed)) slot.part = make();
      slot.made.store(true, std::memory_order_release);
    }
    return slot.part;
  }

  bool has(size_t number) const { return slots_.at(number).made.load(std::memory_order_acquire); }

 private:
  struct Slot {
    std::atomic<bool> made = false;
    Part part;
  };

  mutable std::vector<Slot> slots_;
  mutable std::mutex mutex_;
};

}  // namespace cborseek
