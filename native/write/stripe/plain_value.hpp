#pragma once

#include "cbor/batch/cell.hpp"
#include "cbor/wire/tags.hpp"

namespace cborseek {

// A value that can be read from its own bytes, without a resolver.
struct PlainValue {
  enum class Kind : uint8_t {
    // The first two are safe integers.
    Count,
    Negative,
    Large,
    Float,
    Text,
    Boolean,
    Null,
    Undefined,
    // Tag 1, with its nanoseconds in the cell's bits.
    Time,
    // A short array whose elements are of the kinds before `Time`.
    Array,
    // Not plain.
    Other,
  };
  static constexpr size_t kKinds = static_cast<size_t>(Kind::Other);

  // The well-formed value that starts at `at`. `window` has the slack that a cell needs.
  static CBORSEEK_INLINE PlainValue of(ByteView window, size_t at) {
    PlainValue value = scalarOf(window, at);
    if (value.kind != Kind::Other) [[likely]]
      return value;
    if (window[at] == initialByte(cborseek::Kind::Tag, tag::kDateEpoch)) return timeOf(window, at);
    if (value.cell.type != Cell::Type::Other || value.cell.size == 0) return value;
    bool isPlain = true;
    value.size = value.forEachElement(window, [&](const PlainValue& element) {
      return isPlain = element.kind != Kind::Other;
    }) - at;
    if (isPlain) value.kind = Kind::Array;
    return value;
  }

  // Nothing for a time that 64 bits of nanoseconds cannot hold.
  static CBORSEEK_INLINE std::optional<int64_t> nanosOf(Instant time) {
    if (std::abs(time.seconds) >= INT64_MAX / Instant::kNanosPerSecond) return {};
    return time.seconds * Instant::kNanosPerSecond + time.nanos;
  }

  // Calls `visit(element)` for as long as that returns true, and returns where it got to.
  template <class Visit>
  CBORSEEK_INLINE size_t forEachElement(ByteView window, Visit visit) const {
    size_t at = cell.bits;
    for (size_t left = cell.size - 1; left != 0; --left) {
      const PlainValue element = scalarOf(window, at);
      if (!visit(element)) break;
      at += element.size;
    }
    return at;
  }

  Kind kind;
  // The size of the value's encoding.
  size_t size;
  Cell cell;

 private:
  static CBORSEEK_INLINE PlainValue scalarOf(ByteView window, size_t at) {
    constexpr uint64_t kSafe = uint64_t{1} << 53;
    const Cell cell = Cell::of(window, at);
    if (cell.type == Cell::Type::Text)
      return {Kind::Text, static_cast<size_t>(cell.text().data() - &window[at]) + cell.size, cell};
    Kind kind = Kind::Other;
    if (cell.type == Cell::Type::Integer) {
      kind = cell.bits < kSafe        ? Kind::Count
             : ~cell.bits < kSafe - 1 ? Kind::Negative
             : cell.integer() > 0     ? Kind::Large
                                      : Kind::Other;
    } else if (cell.type == Cell::Type::Float) {
      kind = Kind::Float;
    } else if (cell.type == Cell::Type::Boolean) {
      kind = Kind::Boolean;
    } else if (cell.type == Cell::Type::Null) {
      kind = window[at] == initialByte(cborseek::Kind::Simple, simple::kNull) ? Kind::Null
                                                                              : Kind::Undefined;
    }
    return {kind, headSize(window[at]), cell};
  }

  static PlainValue timeOf(ByteView window, size_t at) {
    const std::optional<double> seconds = Cell::of(window, at + 1).plainNumber();
    const std::optional<Instant> time = seconds ? Instant::fromSeconds(*seconds) : std::nullopt;
    const std::optional<int64_t> nanos = time ? nanosOf(*time) : std::nullopt;
    if (!nanos) return {Kind::Other, 0, {}};
    return {Kind::Time,
            1 + size_t{headSize(window[at + 1])},
            {Cell::Type::Time, 0, static_cast<uint64_t>(*nanos)}};
  }
};

}  // namespace cborseek
