#pragma once

#include <cstdint>

namespace cborseek {

// The most that `maxDepth` may be. Every recursion in the core is bounded by it.
inline constexpr uint32_t kDepthCeiling = 2048;

// Bounds on one value that is decoded, printed or copied. Mirrors `Limits` in lib/codec/options.ts.
struct Limits {
  uint32_t maxDepth = 1024;
  uint64_t maxItemBytes = uint64_t{1} << 31;
  uint64_t maxElements = uint64_t{1} << 26;
  uint64_t maxExpansion = uint64_t{1} << 30;
};

}  // namespace cborseek
