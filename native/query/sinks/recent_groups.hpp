#pragma once

#include "base/vector.hpp"
#include "query/sinks/aggregation.hpp"

namespace cborseek {

// Knows the groups of recent records by the stored bytes of their keys, where those are short
// scalars. The same bytes are the same value anywhere, so no normal form need be made.
class RecentGroups {
 public:
  // `aggregation` must outlive it.
  explicit RecentGroups(const Aggregation& aggregation) : keys_(aggregation.keys) {
    // Values in a bucket seldom repeat.
    if (std::ranges::none_of(keys_, [](const auto& key) { return key.bucket.has_value(); }))
      parts_.resize(keys_.size());
  }

  // The group of the record that `fields` has last read, which `work()` gives if it is not known.
  template <class Work>
  CBORSEEK_INLINE size_t find(FieldReader& fields, Work work) {
    constexpr uint64_t kOdd = 0x9e3779b97f4a7c15U;
    const size_t width = parts_.size();
    if (width == 0) return work();
    uint64_t hash = 0;
    for (size_t k = 0; k < width; ++k) {
      const Found found = fields.find(keys_[k].field);
      const uint8_t* bytes = found.places.empty() ? kAbsent.data() : fields.storedBytes(found);
      const size_t size = bytes == nullptr ? 0 : sizeOfScalar(bytes);
      if (size == 0) return work();
      for (size_t word = 0; word < kWords; ++word) {
        parts_[k][word] =
            load<uint64_t>(bytes + 8 * word) & load<uint64_t>(maskOfLength(size) + 8 * word);
        hash = std::rotl(hash, 13) ^ parts_[k][word];
      }
      hash = (hash ^ hash >> 32) * kOdd;
    }

    if (groups_.empty()) [[unlikely]] {
      groups_.assign(size_t{1} << kSlotBits, kUnused);
      stored_.resize(width << kSlotBits);
    }
    const size_t slot = hash >> (64 - kSlotBits);
    Part* stored = &stored_[slot * width];
    uint64_t different = groups_[slot] == kUnused ? 1 : 0;
    for (size_t k = 0; k < width; ++k) {
      for (size_t word = 0; word < kWords; ++word) different |= stored[k][word] ^ parts_[k][word];
    }
    if (different != 0) {
      groups_[slot] = work();
      std::ranges::copy(parts_, stored);
    }
    return groups_[slot];
  }

 private:
  static constexpr unsigned kSlotBits = 12;
  static constexpr size_t kWords = FieldReader::kStoredBytes / 8;
  static constexpr size_t kUnused = SIZE_MAX;

  // One stored item, padded with zeros.
  using Part = std::array<uint64_t, kWords>;

  // Stands for a missing field. No item starts so.
  static constexpr std::array<uint8_t, sizeof(Part)> kAbsent{kBreak};

  // 0 for any other item, and for one that is too long.
  CBORSEEK_INLINE static size_t sizeOfScalar(const uint8_t* bytes) {
    if (bytes == kAbsent.data()) return 1;
    const Hop& hop = kHops[bytes[0]];
    const size_t size = hop.size + (size_t{bytes[1]} & hop.lengthMask);
    return hop.change == -1 && size <= sizeof(Part) ? size : 0;
  }

  std::span<const Aggregation::GroupKey> keys_;
  // Of the current record. Empty if the keys are unfit.
  std::vector<Part> parts_;
  // By slot.
  std::vector<Part> stored_;
  std::vector<size_t> groups_;
};

}  // namespace cborseek
