#pragma once

#include "index/stripe/head.hpp"
#include "write/stripe/field_values.hpp"

namespace cborseek {

struct PackedColumn {
  // `Column` or `TimeColumn`.
  PieceKind kind;
  Buffer bytes;
};

// Nothing if it would be larger than `mostBytes`, or would send many rows to their records.
std::optional<PackedColumn> packColumn(const FieldValues& values, std::span<const Block> blocks,
                                       uint64_t mostBytes);

}  // namespace cborseek
