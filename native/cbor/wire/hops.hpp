// Skipping by a table, with no branch on the kind of a head.
#pragma once

#include <array>

#include "cbor/wire/head.hpp"

namespace cborseek {

inline constexpr uint8_t kTagInside = 1;
inline constexpr uint8_t kMapInside = 2;

// What an initial byte does to a walk over items.
struct Hop {
  // The size of the head and any content, or 0 for a head that is left to `skipRare`.
  uint8_t size;
  // All ones if the next byte is a length to add.
  uint8_t lengthMask;
  // The change to the count of pending items.
  int8_t change;
  // `kTagInside`, `kMapInside` or both.
  uint8_t inside = 0;
};

constexpr Hop hopOf(uint8_t initial) {
  const auto kind = static_cast<Kind>(initial >> 5);
  const int info = initial & 31;
  const bool isString = kind == Kind::Bytes || kind == Kind::Text;
  if (isString && info < 24) return {static_cast<uint8_t>(1 + info), 0, -1};
  if (isString && info == 24) return {2, UINT8_MAX, -1};
  if (kind == Kind::Array && info < 24) return {1, 0, static_cast<int8_t>(info - 1)};
  if (kind == Kind::Map && info < 24) return {1, 0, static_cast<int8_t>(2 * info - 1), kMapInside};
  if (kind == Kind::Tag && info < 25) return {headSize(initial), 0, 0, kTagInside};
  // Shapes and a dictionary's records are maps that are stored under such tags.
  if (kind == Kind::Tag && info < 28) return {headSize(initial), 0, 0, kTagInside | kMapInside};
  const bool isScalar = kind <= Kind::Negative || (kind == Kind::Simple && info != 24);
  return isScalar && info < 28 ? Hop{headSize(initial), 0, -1} : Hop{};
}

inline constexpr auto kHops = [] {
  std::array<Hop, 256> hops{};
  for (size_t initial = 0; initial < hops.size(); ++initial)
    hops[initial] = hopOf(static_cast<uint8_t>(initial));
  return hops;
}();

// Past any window that these walks look at.
inline constexpr size_t kNowhere = INT32_MAX;

// The end of the item at `at`, or `kNowhere` unless it is whole and well-formed within `bytes`.
size_t skipRare(ByteView bytes, size_t at);

}  // namespace cborseek
