#pragma once

#include "index/stripe/head.hpp"
#include "write/stripe/field_values.hpp"

namespace cborseek {

struct PackedColumn {
  // `Column` or `TimeColumn`.
  PieceKind kind;
  Buffer bytes;
};

// Returns nothing if the column would exceed `mostBytes`, or if many of its rows would still need
// their records read.
std::optional<PackedColumn> packColumn(const FieldValues& values, std::span<const Block> blocks,
                                       uint64_t mostBytes);

}  // namespace cborseek
