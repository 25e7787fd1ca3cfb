// Vector instructions that not every processor of its kind has.
#pragma once

#if defined(__x86_64__) && (defined(__GNUC__) || defined(__clang__))
#define CBORSEEK_AVX2 __attribute__((target("avx2")))
#endif

namespace cborseek {

// Whether a function marked `CBORSEEK_AVX2` may be called.
bool hasAvx2();

}  // namespace cborseek
