#pragma once

#include "tools/edit/part.hpp"
#include "cbor/wire/typed_array.hpp"

namespace cborseek {

// Appends a value with its edits, so that it stands alone. What was not edited goes through the
// transcoder. Linear in the value.
void flatten(const Part& part, const Limits& limits, Buffer& out);

// Appends a value as a cell of a typed array. Throws `ERR_BAD_PATCH` unless it fits exactly.
void flattenCell(const Part& part, CellType type, Buffer& out);

}  // namespace cborseek
