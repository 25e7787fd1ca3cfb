#pragma once

#include <optional>

#include "cbor/wire/head.hpp"

namespace cborseek {

// The element type that an RFC 8746 tag names.
struct CellType {
  uint8_t width;
  bool isFloat;
  bool isSigned;
  bool littleEndian;
};

// Nothing for other tags, the reserved tag 76, and 128-bit floats, which JavaScript cannot hold.
constexpr std::optional<CellType> cellTypeOf(uint64_t tag) {
  if (tag < 64 || tag > 86 || tag == 76 || tag == 83) return {};
  const bool isFloat = (tag & 16) != 0;
  return CellType{static_cast<uint8_t>((isFloat ? 2U : 1U) << (tag & 3)), isFloat, (tag & 8) != 0,
                  (tag & 4) != 0};
}

// A cell as the head that would hold the same number. `size` is the cell's width.
inline Head readCell(Reader& in, uint64_t offset, CellType type) {
  const uint8_t* cell = in.read(offset, type.width).data();
  const uint64_t bits =
      type.littleEndian ? loadLittle(cell, type.width) : loadBig(cell, type.width);
  if (type.isFloat) return {Kind::Float, type.width, false, bits};

  const uint64_t sign = uint64_t{1} << (8 * type.width - 1);
  if (type.isSigned && (bits & sign) != 0)
    return {Kind::Negative, type.width, false, ~bits & (sign - 1)};
  return {Kind::Unsigned, type.width, false, bits};
}

}  // namespace cborseek
