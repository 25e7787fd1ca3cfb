#pragma once

#include "base/error.hpp"
#include "storage/reader.hpp"

namespace cborseek {

// RFC 8949's major types, with floats told apart from simple values.
enum class Kind : uint8_t { Unsigned, Negative, Bytes, Text, Array, Map, Tag, Simple, Float };

inline constexpr size_t kMaxHeadSize = 9;
inline constexpr uint8_t kBreak = 0xff;

namespace simple {
inline constexpr uint8_t kFalse = 20;
inline constexpr uint8_t kTrue = 21;
inline constexpr uint8_t kNull = 22;
inline constexpr uint8_t kUndefined = 23;
}  // namespace simple

// The value of an IEEE 754 float of 2, 4 or 8 bytes.
double widenFloat(uint64_t bits, unsigned width);

struct Head {
  Kind kind;
  uint8_t size;
  bool indefinite;
  // A value, length, count or tag number, or a float's bits as stored. 0 when indefinite.
  uint64_t argument;

  bool isString() const { return kind == Kind::Bytes || kind == Kind::Text; }
  bool isContainer() const { return kind == Kind::Array || kind == Kind::Map; }
  bool isTag(uint64_t number) const { return kind == Kind::Tag && argument == number; }
  bool isDefinite(Kind wanted) const { return kind == wanted && !indefinite; }
  // The value of a `Float`.
  double number() const {
    return size == 9 ? std::bit_cast<double>(argument) : widenFloat(argument, size - 1U);
  }
};

constexpr uint8_t initialByte(Kind kind, uint8_t info) {
  return static_cast<uint8_t>(static_cast<uint8_t>(std::min(kind, Kind::Simple)) << 5 | info);
}

constexpr uint8_t headSize(uint8_t initial) {
  const unsigned info = initial & 31U;
  return static_cast<uint8_t>(info < 24 || info > 27 ? 1 : 1 + (1U << (info - 24)));
}

// Text whose length is in its initial byte, as most keys and many values are.
inline constexpr uint8_t kEmptyText = initialByte(Kind::Text, 0);
constexpr bool isShortText(uint8_t initial) { return initial - unsigned{kEmptyText} < 24; }

[[noreturn]] void failHead(uint8_t initial, uint64_t offset);

// The one head parser. `bytes` has `kMaxHeadSize` readable bytes; `offset` is for errors. A break
// is not a head, so callers that allow one look for it first.
CBORSEEK_INLINE Head parseHead(const uint8_t* bytes, uint64_t offset) {
  const uint8_t initial = bytes[0];
  const unsigned info = initial & 31U;
  auto kind = static_cast<Kind>(initial >> 5);
  if (info < 24) [[likely]]
    return {kind, 1, false, info};

  if (info < 28) [[likely]] {
    const unsigned width = 1U << (info - 24);
    const uint64_t argument = swapBytes(load<uint64_t>(bytes + 1)) >> (64 - 8 * width);
    if (kind == Kind::Simple) {
      if (width > 1) kind = Kind::Float;
      else if (argument < 32) failHead(initial, offset);
    }
    return {kind, static_cast<uint8_t>(1 + width), false, argument};
  }

  if (info != 31 || kind < Kind::Bytes || kind > Kind::Map) failHead(initial, offset);
  return {kind, 1, true, 0};
}

Head readHeadAtEdge(Reader& in, uint64_t offset);

CBORSEEK_INLINE Head readHead(Reader& in, uint64_t offset) {
  const ByteView bytes = in.loaded(offset);
  return bytes.size() >= kMaxHeadSize ? parseHead(bytes.data(), offset)
                                      : readHeadAtEdge(in, offset);
}

// The bytes that the shortest head needs after its initial byte: 0, 1, 2, 4 or 8.
constexpr unsigned argumentWidth(uint64_t argument) {
  return argument < 24 ? 0 : std::bit_ceil(static_cast<unsigned>(std::bit_width(argument) + 7) / 8);
}

inline void appendHead(Buffer& out, Kind kind, uint64_t argument, unsigned width) {
  const uint64_t info =
      width == 0 ? argument : 24U + static_cast<unsigned>(std::countr_zero(width));
  out.push(initialByte(kind, static_cast<uint8_t>(info)));
  if (width != 0) out.appendBig(argument, width);
}

inline void appendHead(Buffer& out, Kind kind, uint64_t argument) {
  appendHead(out, kind, argument, argumentWidth(argument));
}

inline void appendBytes(Buffer& out, ByteView bytes) {
  appendHead(out, Kind::Bytes, bytes.size());
  out.append(bytes);
}

inline void appendText(Buffer& out, std::string_view text) {
  appendHead(out, Kind::Text, text.size());
  out.append(text);
}

inline void appendDouble(Buffer& out, double value) {
  appendHead(out, Kind::Float, std::bit_cast<uint64_t>(value), sizeof value);
}

}  // namespace cborseek
