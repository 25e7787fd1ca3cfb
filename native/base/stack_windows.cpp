#include <windows.h>

#include "base/stack.hpp"

namespace cborseek {

size_t stackLeft() {
  ULONG_PTR floor = 0;
  ULONG_PTR top = 0;
  GetCurrentThreadStackLimits(&floor, &top);
  return reinterpret_cast<ULONG_PTR>(&floor) - floor;
}

}  // namespace cborseek
