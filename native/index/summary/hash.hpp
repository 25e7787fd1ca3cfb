// XXH64, from the zstd that the addon links.
#pragma once

#define XXH_STATIC_LINKING_ONLY
#include <common/xxhash.h>

#include "storage/reader.hpp"

namespace cborseek {

inline uint64_t xxh64(ByteView bytes, uint64_t seed = 0) {
  return XXH64(bytes.data(), bytes.size(), seed);
}

// The XXH64, with seed 0, of bytes that come in pieces.
class Checksum {
 public:
  Checksum() { XXH64_reset(&state_, 0); }

  void add(Reader& in, Span span) {
    in.stream(span, [&](ByteView piece) { XXH64_update(&state_, piece.data(), piece.size()); });
  }
  uint64_t value() const { return XXH64_digest(&state_); }

 private:
  XXH64_state_t state_{};
};

}  // namespace cborseek
