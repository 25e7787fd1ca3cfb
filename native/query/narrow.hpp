#pragma once

#include "cbor/batch/vectors.hpp"
#include "query/filter.hpp"

namespace cborseek {

// Keeps those of `rows` that meet a condition. `vectors` has the fields of its filter. A row is
// tested only as far as `Condition::holds` would test it.
void narrow(const Condition& condition, Vectors& vectors, Selection& rows);

}  // namespace cborseek
