// `maxDepth` bounds a recursion, but not the stack that is left for it: a worker may have a small
// one, and JavaScript may have used most of any.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/compiler.hpp"

namespace cborseek {

// Throws `ERR_LIMIT` unless this thread's stack holds a few more levels, and an error after them.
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
