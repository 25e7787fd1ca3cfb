#pragma once

// `CBORSEEK_INLINE` forces inlining of the few functions that run for every CBOR head.
// `CBORSEEK_APART` and `CBORSEEK_COLD` keep long or rare paths out of line, so hot loops stay
// small.
#if defined(_MSC_VER) && !defined(__clang__)
#define CBORSEEK_INLINE __forceinline
#define CBORSEEK_APART __declspec(noinline)
#define CBORSEEK_COLD __declspec(noinline)
#else
#define CBORSEEK_INLINE inline __attribute__((always_inline))
#define CBORSEEK_APART __attribute__((noinline))
#define CBORSEEK_COLD __attribute__((noinline, cold))
#endif

#include <cstdint>

namespace cborseek {

CBORSEEK_INLINE void prefetch([[maybe_unused]] const void* address) {
#if defined(__GNUC__) || defined(__clang__)
  __builtin_prefetch(address);
#endif
}

// The distance may reach past the object, since a prefetch never faults.
CBORSEEK_INLINE void prefetch(const void* from, uintptr_t distance) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(from) + distance));
}

// How many bytes ahead a scan verifies pages. The scan prefetches the same distance beyond those
// pages, so that verification does not wait for memory.
inline constexpr uintptr_t kScanAhead = uintptr_t{32} << 10;

}  // namespace cborseek
