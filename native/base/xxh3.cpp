#include "base/xxh3.hpp"

#include "base/cpu.hpp"

#ifdef CBORSEEK_AVX2
#include <immintrin.h>
#define XXH_X86DISPATCH
#define XXH_DISPATCH_AVX2 1
#define XXH_TARGET_AVX2 CBORSEEK_AVX2
#endif
#define XXH_INLINE_ALL
#include <xxHash/xxhash.h>

namespace cborseek {
namespace {

#ifdef CBORSEEK_AVX2
CBORSEEK_AVX2 uint64_t wideXxh3(ByteView bytes) {
  return XXH3_hashLong_64b_internal(bytes.data(), bytes.size(), XXH3_kSecret, sizeof XXH3_kSecret,
                                    XXH3_accumulate_avx2, XXH3_scrambleAcc_avx2);
}
#endif

}  // namespace

uint64_t xxh3(ByteView bytes, uint64_t seed) {
#ifdef CBORSEEK_AVX2
  if (seed == 0 && bytes.size() > XXH3_MIDSIZE_MAX && hasAvx2()) return wideXxh3(bytes);
#endif
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace cborseek
