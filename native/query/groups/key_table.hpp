#pragma once

#include <vector>

#include "base/buffer.hpp"
#include "base/vector.hpp"

namespace cborseek {

// Bytes with their hash. `kSlack` more can be read after them, so that a short key costs no branch
// on its length.
struct HashedKey {
  static constexpr size_t kSlack = Vector::kSize;

  static CBORSEEK_INLINE HashedKey of(ByteView key) {
    constexpr uint64_t kOdd = 0x9e3779b97f4a7c15U;
    uint64_t hash = kSeed + key.size();
    for (size_t at = 0; at < key.size(); at += kSlack) {
      const uint8_t* mask = maskOfLength(std::min(key.size() - at, kSlack));
      for (const size_t word : {0, 8}) {
        hash =
            (hash ^ (load<uint64_t>(key.data() + at + word) & load<uint64_t>(mask + word))) * kOdd;
        hash ^= hash >> 32;
      }
    }
    return {key.data(), static_cast<uint32_t>(key.size()),
            static_cast<uint32_t>(hash * kOdd >> 32)};
  }

  ByteView view() const { return {bytes, size}; }

  const uint8_t* bytes;
  uint32_t size;
  uint32_t hash;

 private:
  // Random, so that no log can be made to collide.
  static const uint64_t kSeed;
};

// As `Buffer::append`, for bytes that have the slack of a key.
CBORSEEK_INLINE void appendWithSlack(Buffer& out, ByteView bytes) {
  uint8_t* copy = out.room(bytes.size() + HashedKey::kSlack);
  if (bytes.size() <= HashedKey::kSlack) std::memcpy(copy, bytes.data(), HashedKey::kSlack);
  else std::memcpy(copy, bytes.data(), bytes.size());
  out.commit(bytes.size());
}

// Keys end to end, each with a number.
class KeyStore {
 public:
  size_t size() const { return ends_.size() - 1; }
  uint64_t bytes() const { return bytes_.size() + ends_.size() * sizeof(uint32_t); }
  ByteView operator[](size_t number) const {
    return {bytes_.data() + ends_[number], ends_[number + 1] - ends_[number]};
  }

  // `number` may be that of the next key.
  void prefetchPlace(size_t number) const { prefetch(&ends_[number]); }
  void prefetchBytes(size_t number) const { prefetch(bytes_.data(), ends_[number]); }

  // The next key is appended to this, and then ended.
  Buffer& open() { return bytes_; }
  CBORSEEK_INLINE void endKey() {
    if (bytes_.size() > UINT32_MAX) [[unlikely]]
      failTooLarge();
    bytes_.room(HashedKey::kSlack);
    ends_.push_back(static_cast<uint32_t>(bytes_.size()));
  }
  void clear() {
    bytes_.clear();
    ends_.resize(1);
  }

  // Valid until the next key is added.
  void hashAll(std::vector<HashedKey>& keys) const;

 private:
  [[noreturn]] static void failTooLarge();

  Buffer bytes_;
  std::vector<uint32_t> ends_{0};
};

// Numbers distinct keys in the order in which they come. It probes a flat table that is at most
// half full, and allocates nothing for each key.
class KeyTable {
 public:
  const KeyStore& keys() const { return keys_; }
  size_t size() const { return keys_.size(); }
  uint64_t bytes() const { return keys_.bytes() + slots_.size() * sizeof(Slot); }

  // Sets the number of each key. A new key gets the table's size before it was added.
  void number(std::span<const HashedKey> keys, std::vector<uint32_t>& numbers);
  // Like `number`, but treats every key as new. Until `clear`, no other call can find these keys.
  void append(std::span<const HashedKey> keys, std::vector<uint32_t>& numbers);
  std::optional<uint32_t> find(const HashedKey& key) const;

  // Keeps its memory for the next keys.
  void clear();
  // Frees what only `number` and `find` need.
  void dropSlots() { slots_ = std::vector<Slot>(); }
  // Like `dropSlots`, and also makes `slack` bytes readable past the end of any key.
  void freeze(size_t slack) {
    dropSlots();
    keys_.open().room(slack);
  }

 private:
  struct Slot {
    uint32_t hash = 0;
    // Counted from 1. An empty slot has 0.
    uint32_t number = 0;
  };

  size_t slotOf(const HashedKey& key) const;
  void prefetchFor(std::span<const HashedKey> keys) const;
  void reserve(size_t count);

  KeyStore keys_;
  std::vector<Slot> slots_;
};

}  // namespace cborseek
