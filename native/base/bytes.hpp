#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace cborseek {

static_assert(std::endian::native == std::endian::little && sizeof(size_t) == 8,
              "cborseek needs a 64-bit little-endian target");

using ByteView = std::span<const uint8_t>;

// The half-open range [begin, end) of offsets or positions.
struct Span {
  uint64_t begin = 0;
  uint64_t end = 0;

  uint64_t size() const { return end - begin; }
};

inline std::string_view asText(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline ByteView asBytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

// Loads a little-endian value from an address that need not be aligned.
template <class T>
T load(const uint8_t* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void store(uint8_t* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

// Compilers turn these shifts into one instruction.
constexpr uint64_t swapBytes(uint64_t x) {
  x = (x & 0x00ff00ff00ff00ffU) << 8 | (x >> 8 & 0x00ff00ff00ff00ffU);
  x = (x & 0x0000ffff0000ffffU) << 16 | (x >> 16 & 0x0000ffff0000ffffU);
  return x << 32 | x >> 32;
}

// Loads an unsigned little-endian integer of 1 to 8 bytes.
inline uint64_t loadLittle(const uint8_t* from, size_t width) {
  uint64_t value = 0;
  std::memcpy(&value, from, width);
  return value;
}

inline uint64_t loadBig(const uint8_t* from, size_t width) {
  return swapBytes(loadLittle(from, width)) >> (64 - 8 * width);
}

constexpr uint64_t divideUp(uint64_t value, uint64_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

}  // namespace cborseek
