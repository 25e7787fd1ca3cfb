#pragma once

#include <array>

#include "cbor/wire/head.hpp"

namespace cborseek {

// The encoded bytes of a short, untagged scalar, padded with zeros. Taking and comparing them needs
// no branch on their length, which in a log is all but random.
class Spelling {
 public:
  static constexpr size_t kSize = 16;

  // Equal to no scalar's.
  Spelling() = default;

  // Of the item that starts `bytes`, if it is such a scalar and `kSize` bytes can be read.
  static CBORSEEK_INLINE std::optional<Spelling> of(ByteView bytes) {
    if (bytes.size() < kSize || kSizes[bytes[0]] == 0) return {};
    const uint8_t* mask = &kMasks[kSize - kSizes[bytes[0]]];
    Spelling spelling;
    spelling.low_ = load<uint64_t>(bytes.data()) & load<uint64_t>(mask);
    spelling.high_ = load<uint64_t>(&bytes[8]) & load<uint64_t>(mask + 8);
    return spelling;
  }

  uint8_t hash() const {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    return static_cast<uint8_t>((low_ ^ std::rotl(high_, 29)) * kGoldenRatio >> 56);
  }

  bool operator==(const Spelling&) const = default;

 private:
  // By initial byte. 0 for any other item.
  static constexpr std::array<uint8_t, 256> kSizes = [] {
    std::array<uint8_t, 256> sizes{};
    for (uint8_t info = 0; info < 28; ++info) {
      for (const Kind kind : {Kind::Unsigned, Kind::Negative, Kind::Simple})
        sizes[initialByte(kind, info)] = headSize(info);
      if (info < kSize) sizes[initialByte(Kind::Text, info)] = 1 + info;
    }
    return sizes;
  }();

  static constexpr std::array<uint8_t, 2 * kSize> kMasks = [] {
    std::array<uint8_t, 2 * kSize> masks{};
    std::fill_n(masks.begin(), kSize, UINT8_MAX);
    return masks;
  }();

  uint64_t low_ = kBreak;
  uint64_t high_ = 0;
};

}  // namespace cborseek
