#pragma once

// For the few per-head functions that are slower wherever a compiler declines to inline them,
// and for the rare paths that would crowd them.
#if defined(_MSC_VER) && !defined(__clang__)
#define CBORSEEK_INLINE __forceinline
#define CBORSEEK_COLD __declspec(noinline)
#else
#define CBORSEEK_INLINE inline __attribute__((always_inline))
#define CBORSEEK_COLD __attribute__((noinline, cold))
#endif

namespace cborseek {

CBORSEEK_INLINE void prefetch([[maybe_unused]] const void* address) {
#if defined(__GNUC__) || defined(__clang__)
  __builtin_prefetch(address);
#endif
}

}  // namespace cborseek
