#pragma once

#include <cstdlib>

#include "base/error.hpp"
#include "base/limits.hpp"

namespace cborseek::fuzz {

// Small enough that an input within them is quick under the sanitizers.
inline constexpr Limits kSmallLimits{
    .maxDepth = 64, .maxItemBytes = 1 << 20, .maxElements = 1 << 16, .maxExpansion = 1 << 18};

inline void require(bool holds) {
  if (!holds) std::abort();
}

// A typed error is a right answer to bad input. Returns whether there was none.
template <class Run>
bool attempt(Run run) {
  try {
    run();
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace cborseek::fuzz
