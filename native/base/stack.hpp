// `maxDepth` bounds the depth of a recursion, but the stack can still run out: a worker may have a
// small stack, and JavaScript may already have used most of it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/compiler.hpp"

namespace cborseek {

// Throws `ERR_LIMIT` unless this thread's stack has room for a few more levels and for a throw.
CBORSEEK_COLD void requireStack(uint64_t offset);

// Every recursion that input drives calls this at each level. Shallow values pay for no check.
CBORSEEK_INLINE void guardStack(uint32_t depth, uint64_t offset) {
  constexpr uint32_t kLevelsPerCheck = 8;
  if (depth % kLevelsPerCheck == kLevelsPerCheck - 1) [[unlikely]]
    requireStack(offset);
}

// The bytes of this thread's stack below the caller, or `SIZE_MAX` if the system does not say.
size_t stackLeft();

}  // namespace cborseek
