#pragma once

#include <optional>

#include "base/buffer.hpp"

namespace cborseek {

// XXH3 of 64 bits, with the widest vectors that the processor has.
uint64_t xxh3(ByteView bytes, uint64_t seed = 0);

// Ends bytes with their hash.
inline void appendXxh3(Buffer& out) { out.appendLittle(xxh3(out.view()), sizeof(uint64_t)); }

// What comes before that hash, if it is right.
inline std::optional<ByteView> beforeXxh3(ByteView hashed) {
  if (hashed.size() < sizeof(uint64_t)) return {};
  const ByteView body = hashed.first(hashed.size() - sizeof(uint64_t));
  return xxh3(body) == load<uint64_t>(&hashed[body.size()]) ? std::optional(body) : std::nullopt;
}

}  // namespace cborseek
