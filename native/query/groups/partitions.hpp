#pragma once

#include <atomic>
#include <mutex>
#include <numeric>

#include "query/groups/key_table.hpp"

namespace cborseek {

inline constexpr unsigned kPartitionBits = 5;
inline constexpr size_t kPartitions = size_t{1} << kPartitionBits;

// Names a group by its partition and its number there.
class GroupId {
 public:
  // A partition gets about its share of so many, and can number twice that.
  static constexpr uint64_t kMost = uint64_t{1} << 31;

  GroupId() = default;
  GroupId(size_t partition, size_t number)
      : packed_(static_cast<uint32_t>(number << kPartitionBits | partition)) {}

  size_t partition() const { return packed_ % kPartitions; }
  size_t number() const { return packed_ / kPartitions; }

 private:
  uint32_t packed_;
};

// What all threads have gathered, split by the hash of its keys. Threads then merge into different
// parts at the same time, and each part is small enough for the processor's cache.
template <class Part>
class Partitions {
 public:
  // Null until a key has come for it.
  std::unique_ptr<Part>& operator[](size_t number) { return slots_[number].part; }
  const Part* partOf(const HashedKey& key) const { return slots_[numberOf(key)].part.get(); }

  // Calls `take(number, keys, theirs)` for each part that some of `store` belong to, under that
  // part's lock. `theirs` are their numbers in `store`.
  template <class Take>
  void distribute(const KeyStore& store, Take take) {
    std::vector<HashedKey> hashed;
    store.hashAll(hashed);
    std::array<size_t, kPartitions + 1> starts{};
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
    for (size_t step = 0; step < kPartitions; ++step) {
      const size_t part = (first + step) % kPartitions;
      const auto own = std::span(theirs).subspan(starts[part], starts[part + 1] - starts[part]);
      if (own.empty()) continue;
      keys.clear();
      for (const uint32_t number : own) keys.push_back(hashed[number]);
      const std::scoped_lock lock(slots_[part].mutex);
      take(part, std::span<const HashedKey>(keys), std::span<const uint32_t>(own));
    }
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::unique_ptr<Part> part;
  };

  // By the high bits, since a table's slots go by the low ones.
  static size_t numberOf(const HashedKey& key) { return key.hash >> (32 - kPartitionBits); }

  std::array<Slot, kPartitions> slots_;
  std::atomic<size_t> turns_ = 0;
};

}  // namespace cborseek
