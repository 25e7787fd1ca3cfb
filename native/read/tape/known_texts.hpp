#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/vector.hpp"

namespace cborseek {

// Numbers the short texts that keep coming, such as levels and methods, so that JavaScript makes
// each once. A number keeps its meaning until `clear`.
class KnownTexts {
 public:
  // V8 copies a slice of up to this length, and makes a longer one in constant time.
  static constexpr size_t kLongest = 12;
  static constexpr uint32_t kUnknown = UINT32_MAX;

  // `item` is short text with its head, and 16 bytes are readable.
  CBORSEEK_INLINE uint32_t find(const uint8_t* item, size_t length) {
    constexpr uint64_t kOdd = 0x9e3779b97f4a7c15U;
    const uint8_t* mask = maskOfLength(1 + length);
    const uint64_t front = load<uint64_t>(item) & load<uint64_t>(mask);
    const uint64_t back = load<uint64_t>(item + 8) & load<uint64_t>(mask + 8);
    const auto number =
        static_cast<uint32_t>((front ^ std::rotl(back, 29)) * kOdd >> (64 - kSlotBits));
    const Slot& slot = slots_[number];
    if (slot.front == front && slot.back == (back | kKnown)) [[likely]]
      return number;
    sight(number, front, back);
    return kUnknown;
  }

  // Empty for a number that has not been given out.
  std::string text(size_t number) const;

  // Whether so many texts have found their slot taken that the program may have moved on.
  bool stale() const { return refusals_ > kMostRefusals; }
  void clear() { *this = KnownTexts(); }

 private:
  static constexpr unsigned kSlotBits = 12;
  static constexpr uint64_t kMostRefusals = 1 << 24;
  // The top byte of `back` counts how often in a row a slot has seen its text.
  static constexpr uint64_t kSighting = uint64_t{1} << 56;
  static constexpr uint64_t kKnown = 8 * kSighting;

  struct Slot {
    uint64_t front = 0;
    uint64_t back = 0;
  };

  CBORSEEK_INLINE void sight(uint32_t number, uint64_t front, uint64_t back) {
    constexpr uint64_t kHighBits = 0x8080'8080'8080'8080U;
    Slot& slot = slots_[number];
    if (slot.back >= kKnown) ++refusals_;
    else if (slot.front != front || slot.back % kSighting != back) slot = {front, back};
    else if (((front | back) & kHighBits) == 0) slot.back += kSighting;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(size_t{1} << kSlotBits);
  uint64_t refusals_ = 0;
};

}  // namespace cborseek
