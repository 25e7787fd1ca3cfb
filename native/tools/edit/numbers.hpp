// Whether a number fits a width that is already stored. None of these rounds.
#pragma once

#include "cbor/wire/typed_array.hpp"

namespace cborseek {

// The integer of the same value, if CBOR has one. Negative zero has none.
std::optional<Head> exactInteger(const Head& number);

// Appends `number` as the kind and at the width of the number `like`, if it fits.
bool appendNumberLike(Buffer& out, const Head& number, const Head& like);

// Appends `number` as a cell of a typed array, if it fits.
bool appendCell(Buffer& out, const Head& number, CellType type);

// Such as `int16` or `float32`.
std::string nameOf(CellType type);

}  // namespace cborseek
