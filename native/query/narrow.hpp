#pragma once

#include "cbor/batch/vectors.hpp"
#include "query/filter.hpp"

namespace cborseek {

// Keeps the `rows` that meet a condition. `vectors` must hold the filter's fields. Evaluation
// short-circuits as in `Condition::holds`.
void narrow(const Condition& condition, Vectors& vectors, Selection& rows);

}  // namespace cborseek
