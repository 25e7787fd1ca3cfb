#pragma once

#include "base/bytes.hpp"

namespace cborseek {

// XXH3 of 64 bits, with the widest vectors that the processor has.
uint64_t xxh3(ByteView bytes, uint64_t seed = 0);

}  // namespace cborseek
