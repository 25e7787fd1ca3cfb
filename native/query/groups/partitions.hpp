#pragma once

#include <atomic>
#include <mutex>
#include <numeric>

#include "query/groups/key_table.hpp"

namespace cborseek {

// What all threads have gathered, split by the hash of its keys. Threads then merge into different
// parts at the same time, and each part is small enough for the processor's cache.
template <class Part>
class Partitions {
 public:
  static constexpr unsigned kBits = 5;
  static constexpr size_t kCount = size_t{1} << kBits;

  // Null until a key has come for it.
  std::unique_ptr<Part>& operator[](size_t number) { return slots_[number].part; }
  const Part* partOf(const HashedKey& key) const { return slots_[numberOf(key)].part.get(); }

  // Calls `take(part, keys, theirs)` for each part that some of `store` belong to, under that
  // part's lock. `theirs` are their numbers in `store`.
  template <class Take>
  void distribute(const KeyStore& store, Take take) {
    std::vector<HashedKey> hashed;
    store.hashAll(hashed);
    std::array<size_t, kCount + 1> starts{};
    for (const HashedKey& key : hashed) ++starts[numberOf(key) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<uint32_t> theirs(hashed.size());
    std::array next = starts;
    for (uint32_t number = 0; number < hashed.size(); ++number)
      theirs[next[numberOf(hashed[number])]++] = number;

    // Threads start far apart, lest one follow another from lock to lock.
    constexpr size_t kStride = 13;
    const size_t first = kStride * turns_++;
    std::vector<HashedKey> keys;
    for (size_t step = 0; step < kCount; ++step) {
      const size_t part = (first + step) % kCount;
      const auto own = std::span(theirs).subspan(starts[part], starts[part + 1] - starts[part]);
      if (own.empty()) continue;
      keys.clear();
      for (const uint32_t number : own) keys.push_back(hashed[number]);
      const std::scoped_lock lock(slots_[part].mutex);
      take(slots_[part].part, std::span<const HashedKey>(keys), std::span<const uint32_t>(own));
    }
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::unique_ptr<Part> part;
  };

  // By the high bits, since a table's slots go by the low ones.
  static size_t numberOf(const HashedKey& key) { return key.hash >> (32 - kBits); }

  std::array<Slot, kCount> slots_;
  std::atomic<size_t> turns_ = 0;
};

}  // namespace cborseek
