#pragma once

#include <optional>

#include "base/buffer.hpp"

namespace cborseek {

// XXH3 of 64 bits, with the widest vectors that the processor has.
uint64_t xxh3(ByteView bytes, uint64_t seed = 0);

// Appends the hash of the buffer's content to the buffer.
inline void appendXxh3(Buffer& out) { out.appendLittle(xxh3(out.view()), sizeof(uint64_t)); }

// Returns the bytes before a hash that `appendXxh3` added, or nothing if the hash is wrong.
inline std::optional<ByteView> beforeXxh3(ByteView hashed) {
  if (hashed.size() < sizeof(uint64_t)) return {};
  const ByteView body = hashed.first(hashed.size() - sizeof(uint64_t));
  return xxh3(body) == load<uint64_t>(&hashed[body.size()]) ? std::optional(body) : std::nullopt;
}

}  // namespace cborseek
