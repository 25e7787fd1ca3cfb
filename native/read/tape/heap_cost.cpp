#include "read/tape/heap_cost.hpp"

#include <algorithm>
#include <charconv>

namespace cborseek::heap {

uint32_t withKey(uint32_t indexedBytes, std::string_view name) {
  // Past either of these, the elements become a hash table.
  constexpr uint32_t kLongestGap = 1024;
  constexpr uint32_t kMostSparseSlots = 5000;
  constexpr uint32_t kSlot = 8;

  uint32_t index = 0;
  const char* end = name.data() + name.size();
  const auto [stop, error] = std::from_chars(end - name.size(), end, index);
  const uint32_t slots = indexedBytes / kSlot;
  if (error != std::errc() || stop != end || index < slots) return indexedBytes;
  if (index - slots >= kLongestGap || index >= kMostSparseSlots)
    return std::min<uint32_t>(indexedBytes + kTableEntry, 2 * kMostSparseSlots * kSlot);
  return (index + index / 2 + 20) * kSlot;
}

}  // namespace cborseek::heap
