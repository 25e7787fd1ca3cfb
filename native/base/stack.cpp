#include "base/stack.hpp"

#include "base/error.hpp"

namespace cborseek {

void requireStack(uint64_t offset) {
  // Half of what Node keeps from JavaScript on a worker's stack.
  constexpr size_t kReserve = size_t{96} << 10;
  if (stackLeft() < kReserve)
    fail(code::kLimit, "the nesting is too deep for what is left of this thread's stack", offset);
}

}  // namespace cborseek
