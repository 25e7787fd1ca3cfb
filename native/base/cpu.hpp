// Which vector instructions to use. `CBORSEEK_PORTABLE` builds with none.
#pragma once

#if defined(CBORSEEK_PORTABLE)
#elif defined(__x86_64__) || defined(_M_X64)
#define CBORSEEK_SSE2
#if defined(__GNUC__) || defined(__clang__)
#define CBORSEEK_AVX2 __attribute__((target("avx2")))
#endif
#elif defined(__aarch64__) || defined(_M_ARM64)
#define CBORSEEK_NEON
#endif

namespace cborseek {

// Whether a function marked `CBORSEEK_AVX2` may be called.
bool hasAvx2();

}  // namespace cborseek
