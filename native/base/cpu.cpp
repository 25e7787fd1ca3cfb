#include "base/cpu.hpp"

#ifdef CBORSEEK_AVX2
#include <cpuid.h>
#endif

namespace cborseek {

bool hasAvx2() {
#ifdef CBORSEEK_AVX2
  // Not `__builtin_cpu_supports`, whose runtime the cross-compilers lack.
  static const bool has = [] {
    unsigned a = 0;
    unsigned b = 0;
    unsigned c = 0;
    unsigned d = 0;
    if (__get_cpuid(1, &a, &b, &c, &d) == 0 || (c & bit_OSXSAVE) == 0) return false;
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    constexpr unsigned kSavesWideRegisters = 6;
    return (a & kSavesWideRegisters) == kSavesWideRegisters &&
           __get_cpuid_count(7, 0, &a, &b, &c, &d) != 0 && (b & bit_AVX2) != 0;
  }();
  return has;
#else
  return false;
#endif
}

}  // namespace cborseek
