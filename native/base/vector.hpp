// Sixteen bytes at a time: SSE2, NEON, or plain C++ where there is neither.
#pragma once

#include <array>

#include "base/bytes.hpp"
#include "base/compiler.hpp"
#include "base/cpu.hpp"

#if defined(CBORSEEK_SSE2)
#include <emmintrin.h>
#elif defined(CBORSEEK_NEON)
#include <arm_neon.h>
#endif

namespace cborseek {

// NOLINTBEGIN(portability-simd-intrinsics)
class Vector {
 public:
  static constexpr size_t kSize = 16;

  // `equal` sets each byte that is the same in both to all ones. `highBits` gives the top bit of
  // each byte, `kBitsPerByte` apart, the first byte's lowest.
#if defined(CBORSEEK_SSE2)
  static constexpr unsigned kBitsPerByte = 1;

  static Vector at(const uint8_t* bytes) { return Vector(load<__m128i>(bytes)); }
  static Vector all(uint8_t byte) { return Vector(_mm_set1_epi8(static_cast<char>(byte))); }
  Vector operator&(Vector other) const { return Vector(_mm_and_si128(bytes_, other.bytes_)); }
  Vector operator|(Vector other) const { return Vector(_mm_or_si128(bytes_, other.bytes_)); }
  Vector equal(Vector other) const { return Vector(_mm_cmpeq_epi8(bytes_, other.bytes_)); }
  uint64_t highBits() const { return static_cast<unsigned>(_mm_movemask_epi8(bytes_)); }
  bool allHigh() const { return highBits() == 0xffff; }

 private:
  using Bytes = __m128i;
#elif defined(CBORSEEK_NEON)
  static constexpr unsigned kBitsPerByte = 4;

  static Vector at(const uint8_t* bytes) { return Vector(vld1q_u8(bytes)); }
  static Vector all(uint8_t byte) { return Vector(vdupq_n_u8(byte)); }
  Vector operator&(Vector other) const { return Vector(vandq_u8(bytes_, other.bytes_)); }
  Vector operator|(Vector other) const { return Vector(vorrq_u8(bytes_, other.bytes_)); }
  Vector equal(Vector other) const { return Vector(vceqq_u8(bytes_, other.bytes_)); }
  uint64_t highBits() const {
    const uint8x16_t high = vcltzq_s8(vreinterpretq_s8_u8(bytes_));
    const uint8x8_t nibbles = vshrn_n_u16(vreinterpretq_u16_u8(high), 4);
    return vget_lane_u64(vreinterpret_u64_u8(nibbles), 0) & 0x1111'1111'1111'1111U;
  }
  bool allHigh() const { return vminvq_u8(bytes_) >= 0x80; }

 private:
  using Bytes = uint8x16_t;
#else
  static constexpr unsigned kBitsPerByte = 1;

  static Vector at(const uint8_t* bytes) { return Vector(load<Bytes>(bytes)); }
  static Vector all(uint8_t byte) {
    return each([&](size_t /*i*/) { return byte; });
  }
  Vector operator&(Vector other) const {
    return each([&](size_t i) { return bytes_[i] & other.bytes_[i]; });
  }
  Vector operator|(Vector other) const {
    return each([&](size_t i) { return bytes_[i] | other.bytes_[i]; });
  }
  Vector equal(Vector other) const {
    return each([&](size_t i) { return bytes_[i] == other.bytes_[i] ? UINT8_MAX : 0; });
  }
  uint64_t highBits() const {
    uint64_t bits = 0;
    for (size_t i = 0; i < kSize; ++i) bits |= uint64_t{bytes_[i]} >> 7 << i;
    return bits;
  }
  bool allHigh() const { return highBits() == 0xffff; }

 private:
  using Bytes = std::array<uint8_t, kSize>;

  template <class Make>
  static Vector each(Make make) {
    Bytes bytes{};
    for (size_t i = 0; i < kSize; ++i) bytes[i] = static_cast<uint8_t>(make(i));
    return Vector(bytes);
  }
#endif

  explicit Vector(Bytes bytes) : bytes_(bytes) {}

  Bytes bytes_;
};
// NOLINTEND(portability-simd-intrinsics)

// From index `kLongestMask - length`, `kOnesThenZeros` has `length` bytes of 0xff and then zeros.
inline constexpr size_t kLongestMask = 128;
inline constexpr auto kOnesThenZeros = [] {
  std::array<uint8_t, 2 * kLongestMask> mask{};
  std::fill_n(mask.begin(), kLongestMask, UINT8_MAX);
  return mask;
}();

CBORSEEK_INLINE const uint8_t* maskOfLength(size_t length) {
  return &kOnesThenZeros[kLongestMask - length];
}

}  // namespace cborseek
