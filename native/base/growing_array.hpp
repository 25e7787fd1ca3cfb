#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <span>
#include <utility>

namespace cborseek {

// An append-only array that is copied in constant time. Copies share storage: the first copy to
// grow appends in place, past the items that the others see. Each copy may be on its own thread.
template <class T>
class GrowingArray {
 public:
  GrowingArray() = default;
  explicit GrowingArray(std::span<const T> items) { append(items); }
  // There is no move constructor, since a moved-from array would keep its size but not its items.
  GrowingArray(const GrowingArray&) = default;
  GrowingArray& operator=(const GrowingArray&) = default;
  ~GrowingArray() = default;

  // The view is valid until the array next grows.
  std::span<const T> view() const { return {items_, size_}; }

  // Adds `count` items, which the caller must set before the array is copied.
  T* extend(size_t count) {
    const size_t grown = size_ + count;
    if (count != 0 && !claim(grown)) moveToOwnStore(grown);
    return items_ + std::exchange(size_, grown);
  }
  void append(std::span<const T> more) { std::ranges::copy(more, extend(more.size())); }

 private:
  struct Store {
    explicit Store(size_t used) : capacity(2 * used + 16), used(used) {}

    const size_t capacity;
    std::atomic<size_t> used;
    // Not cleared, so that the unused half takes no memory.
    const std::unique_ptr<T[]> items{new T[capacity]};
  };

  bool claim(size_t grown) {
    size_t seen = size_;
    return store_ && grown <= store_->capacity && store_->used.compare_exchange_strong(seen, grown);
  }

  void moveToOwnStore(size_t grown) {
    auto own = std::make_shared<Store>(grown);
    std::ranges::copy(view(), own->items.get());
    items_ = own->items.get();
    store_ = std::move(own);
  }

  std::shared_ptr<Store> store_;
  T* items_ = nullptr;
  size_t size_ = 0;
};

}  // namespace cborseek
