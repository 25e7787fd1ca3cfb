#include "query/groups/key_table.hpp"

#include <numeric>
#include <random>

#include "base/error.hpp"

namespace cborseek {
namespace {

CBORSEEK_INLINE bool isSame(ByteView stored, const HashedKey& key) {
  if (stored.size() != key.size) return false;
  if (key.size > Vector::kSize) return std::memcmp(stored.data(), key.bytes, key.size) == 0;
  const Vector mask = Vector::at(maskOfLength(key.size));
  return (Vector::at(stored.data()) & mask).equal(Vector::at(key.bytes) & mask).allHigh();
}

}  // namespace

// NOLINTNEXTLINE(cert-err58-cpp): a system with no source of randomness cannot run Node.
const uint64_t HashedKey::kSeed = uint64_t{std::random_device()()} * 0xff51afd7ed558ccdU;

void KeyStore::failTooLarge() {
  throw Error(code::kLimit, "the keys of the groups take over 4 GiB; narrow the query");
}

void KeyStore::hashAll(std::vector<HashedKey>& keys) const {
  keys.resize(size());
  for (size_t number = 0; number < keys.size(); ++number)
    keys[number] = HashedKey::of((*this)[number]);
}

// The slot that has the key, or the empty one where it would go.
CBORSEEK_INLINE size_t KeyTable::slotOf(const HashedKey& key) const {
  const size_t mask = slots_.size() - 1;
  for (size_t at = key.hash & mask;; at = (at + 1) & mask) {
    const Slot slot = slots_[at];
    if (slot.number == 0 || (slot.hash == key.hash && isSame(keys_[slot.number - 1], key)))
      return at;
  }
}

// A probe reads a slot, then where its key is, and then the key. Each loop fetches one of those for
// all the keys, so that their misses overlap.
CBORSEEK_INLINE void KeyTable::prefetchFor(std::span<const HashedKey> keys) const {
  const size_t mask = slots_.size() - 1;
  const auto likeliest = [&](const HashedKey& key) {
    const Slot slot = slots_[key.hash & mask];
    return (slot.number - 1) & -static_cast<uint32_t>(slot.hash == key.hash && slot.number != 0);
  };
  for (const HashedKey& key : keys) prefetch(&slots_[key.hash & mask]);
  for (const HashedKey& key : keys) keys_.prefetchPlace(likeliest(key));
  for (const HashedKey& key : keys) keys_.prefetchBytes(likeliest(key));
}

void KeyTable::number(std::span<const HashedKey> keys, std::vector<uint32_t>& numbers) {
  constexpr size_t kAtOnce = 64;
  constexpr size_t kCachedSlots = size_t{1} << 12;
  numbers.resize(keys.size());
  for (size_t first = 0; first < keys.size(); first += kAtOnce) {
    const std::span<const HashedKey> some =
        keys.subspan(first, std::min(kAtOnce, keys.size() - first));
    reserve(size() + some.size());
    if (slots_.size() > kCachedSlots) prefetchFor(some);
    uint32_t* number = &numbers[first];
    for (const HashedKey& key : some) {
      Slot& slot = slots_[slotOf(key)];
      if (slot.number == 0) {
        appendWithSlack(keys_.open(), key.view());
        keys_.endKey();
        slot = {key.hash, static_cast<uint32_t>(size())};
      }
      *number++ = slot.number - 1;
    }
  }
}

void KeyTable::append(std::span<const HashedKey> keys, std::vector<uint32_t>& numbers) {
  numbers.resize(keys.size());
  std::iota(numbers.begin(), numbers.end(), static_cast<uint32_t>(size()));
  for (const HashedKey& key : keys) {
    appendWithSlack(keys_.open(), key.view());
    keys_.endKey();
  }
}

std::optional<uint32_t> KeyTable::find(const HashedKey& key) const {
  const uint32_t number = slots_.empty() ? 0 : slots_[slotOf(key)].number;
  return number == 0 ? std::nullopt : std::optional(number - 1);
}

void KeyTable::reserve(size_t count) {
  if (2 * count <= slots_.size()) [[likely]]
    return;
  std::vector<Slot> used = std::exchange(slots_, std::vector<Slot>(std::bit_ceil(2 * count)));
  // With no branch, since every other slot is empty.
  size_t kept = 0;
  for (const Slot slot : used) {
    used[kept] = slot;
    kept += slot.number != 0 ? 1 : 0;
  }
  const size_t mask = slots_.size() - 1;
  for (const Slot slot : std::span(used).first(kept)) {
    size_t at = slot.hash & mask;
    while (slots_[at].number != 0) at = (at + 1) & mask;
    slots_[at] = slot;
  }
}

void KeyTable::clear() {
  keys_.clear();
  std::ranges::fill(slots_, Slot());
}

}  // namespace cborseek
