#pragma once

// For the few per-head functions that are slower wherever a compiler declines to inline them.
#if defined(_MSC_VER) && !defined(__clang__)
#define CBORSEEK_INLINE __forceinline
#else
#define CBORSEEK_INLINE inline __attribute__((always_inline))
#endif

namespace cborseek {

CBORSEEK_INLINE void prefetch([[maybe_unused]] const void* address) {
#if defined(__GNUC__) || defined(__clang__)
  __builtin_prefetch(address);
#endif
}

}  // namespace cborseek
