#pragma once

#include "base/bytes.hpp"

namespace cborseek {

// A hint for fresh memory that is about to be filled, whose page faults otherwise cost more than
// copying into it. Only Linux takes it.
void preferHugePages(std::span<uint8_t> memory);

}  // namespace cborseek
