// XXH64, from the zstd that the addon links.
#pragma once

#define XXH_STATIC_LINKING_ONLY
#include <common/xxhash.h>

#include "base/bytes.hpp"

namespace cborseek {

inline uint64_t xxh64(ByteView bytes, uint64_t seed = 0) {
  return XXH64(bytes.data(), bytes.size(), seed);
}

}  // namespace cborseek
