#include "cbor/wire/head.hpp"

#include <array>
#include <cmath>
#include <limits>

#include "base/hex.hpp"

namespace cborseek {

void failHead(uint8_t initial, uint64_t offset) {
  if (initial == kBreak) fail(code::kMalformed, "a break stands where an item should", offset);
  if (initial == initialByte(Kind::Simple, 24)) {
    fail(code::kMalformed, "a simple value below 32 has a two-byte head", offset);
  }
  Buffer message(asBytes("no CBOR item starts with 0x"));
  appendHex(message, {&initial, 1});
  throw Error(code::kMalformed, std::string(asText(message.view())), offset);
}

Head readHeadAtEdge(Reader& in, uint64_t offset) {
  std::array<uint8_t, kMaxHeadSize> padded{};
  std::ranges::copy(in.read(offset, headSize(in.byte(offset))), padded.begin());
  return parseHead(padded.data(), offset);
}

double widenFloat(uint64_t bits, unsigned width) {
  if (width == 8) return std::bit_cast<double>(bits);
  if (width == 4) return std::bit_cast<float>(static_cast<uint32_t>(bits));

  const int exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double magnitude = std::numeric_limits<double>::quiet_NaN();
  if (exponent == 0) magnitude = std::ldexp(fraction, -24);
  else if (exponent < 31) magnitude = std::ldexp(fraction + 1024, exponent - 25);
  else if (fraction == 0) magnitude = std::numeric_limits<double>::infinity();
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

}  // namespace cborseek
