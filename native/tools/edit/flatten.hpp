#pragma once

#include "cbor/wire/typed_array.hpp"
#include "tools/edit/piece.hpp"

namespace cborseek {

// Appends a value with its edits, so that it stands alone. What was not edited goes through the
// transcoder. Linear in the value.
void flatten(const Piece& piece, const Limits& limits, Buffer& out);

// Appends a value as a cell of a typed array. Throws `ERR_BAD_PATCH` unless it fits exactly.
void flattenCell(const Piece& piece, CellType type, Buffer& out);

}  // namespace cborseek
