#pragma once

#include "base/vector.hpp"
#include "cbor/value/scalar.hpp"

namespace cborseek {

// The value of one field in one record, if it is a common scalar. Anything else is `Other`, and is
// left to the general reader. Only `$time` and stored columns give a `Time`.
struct Cell {
  enum class Type : uint8_t { Missing, Null, Boolean, Integer, Float, Text, Time, Other };

  // This many bytes are readable past the end of a cell's text, so short text needs no loop.
  static constexpr size_t kSlack = 32;

  // The well-formed value that starts at `at`. It is `Other` unless `window` has it and the slack.
  static CBORSEEK_INLINE Cell of(ByteView window, size_t at) {
    if (at >= window.size() || window.size() - at < 2 * kSlack) [[unlikely]]
      return {Type::Other};
    const uint8_t* bytes = window.data() + at;
    if (isShortText(bytes[0])) return ofText(bytes + 1, bytes[0] - size_t{kEmptyText});
    if (bytes[0] < initialByte(Kind::Unsigned, 28)) {
      // Loads the argument without branching on its width, which is unpredictable.
      const uint64_t wide = swapBytes(load<uint64_t>(bytes + 1)) >> (64 - (8U << (bytes[0] & 3)));
      const uint64_t isSmall = bytes[0] < 24 ? UINT64_MAX : 0;
      const uint64_t number = (bytes[0] & isSmall) | (wide & ~isSmall);
      return {number <= INT64_MAX ? Type::Integer : Type::Other, 0, number};
    }
    const Head head = parseHead(bytes, 0);
    if (head.kind == Kind::Negative && head.argument <= INT64_MAX)
      return {Type::Integer, 0, ~head.argument};
    if (head.kind == Kind::Float)
      return {Type::Float, head.size, std::bit_cast<uint64_t>(head.number())};
    if (head.isDefinite(Kind::Text) &&
        head.argument <= std::min<size_t>(window.size() - at - head.size - kSlack, UINT32_MAX))
      return ofText(bytes + head.size, head.argument);
    if (head.isDefinite(Kind::Array) && head.size == 1)
      return {Type::Other, static_cast<uint32_t>(1 + head.argument), at + 1};
    if (head.kind != Kind::Simple || head.argument - simple::kFalse > 3) return {Type::Other};
    return head.argument >= simple::kNull ? Cell{Type::Null}
                                          : Cell{Type::Boolean, 0, head.argument - simple::kFalse};
  }

  // For what `sureMeaningOf` gives for a time or a level.
  static Cell ofMeaning(const Scalar& meaning) {
    return meaning.type == Scalar::Type::Text ? ofText(meaning.bytes.data(), meaning.bytes.size())
                                              : ofTime(meaning.instant);
  }
  static Cell ofTime(Instant time) {
    return {Type::Time, time.nanos, static_cast<uint64_t>(time.seconds)};
  }

  Instant time() const { return {integer(), size}; }
  int64_t integer() const { return static_cast<int64_t>(bits); }
  double real() const { return std::bit_cast<double>(bits); }
  ByteView text() const { return {std::bit_cast<const uint8_t*>(bits), size}; }

  // The cell must be text of at most `kSlack` bytes.
  CBORSEEK_INLINE bool isShortAscii() const {
    const auto half = [&](size_t at) {
      return Vector::at(text().data() + at) & Vector::at(maskOfLength(size) + at);
    };
    return (half(0) | half(Vector::kSize)).highBits() == 0;
  }

  // Calls `use(Scalar)` for a cell that is neither `Missing` nor `Other`. Each type has a call of
  // its own, so that a general rule, once inlined, becomes the code for that type.
  template <class Use>
  CBORSEEK_INLINE auto withScalar(Use use) const {
    if (type == Type::Integer) return use(Scalar::signedInteger(integer()));
    if (type == Type::Float) return use(Scalar::floating(real()));
    if (type == Type::Text) return use(Scalar::text(text()));
    return use(type == Type::Time   ? Scalar::time(time())
               : type == Type::Null ? Scalar()
                                    : Scalar{.type = Scalar::Type::Boolean, .magnitude = bits});
  }

  // For a short array in the window that the cell was read from: whether `judge(Cell)` is true of
  // an element. Nothing for any other cell, or if it meets an element that is `Other` first.
  template <class Judge>
  CBORSEEK_INLINE std::optional<bool> someElement(ByteView window, Judge judge) const {
    if (type != Type::Other || size == 0) return {};
    for (size_t at = bits, left = size - 1; left != 0; --left) {
      const Cell element = of(window, at);
      if (element.type == Type::Other) return {};
      if (judge(element)) return true;
      at = element.type == Type::Text
               ? static_cast<size_t>(element.text().data() - window.data()) + element.size
               : at + headSize(window[at]);
    }
    return false;
  }

  // A number that a double holds exactly, and that is not NaN.
  CBORSEEK_INLINE std::optional<double> plainNumber() const {
    if (type == Type::Float) return Scalar::floating(real()).plainNumber();
    return type == Type::Integer ? Scalar::signedInteger(integer()).plainNumber() : std::nullopt;
  }

  // Like `plainNumber`, but returns NaN for nothing and has no branch. Use it where integers,
  // floats and absent values are mixed.
  CBORSEEK_INLINE double plainNumberOrNaN() const {
    const bool isSafe = (type == Type::Integer) & (bits + (uint64_t{1} << 53) < uint64_t{1} << 54);
    const uint64_t converted = std::bit_cast<uint64_t>(static_cast<double>(integer()));
    return std::bit_cast<double>(
        pick(type == Type::Float, bits, pick(isSafe, converted, UINT64_MAX)));
  }

  // As `isFirst ? first : second`, which a compiler may turn into a branch.
  static CBORSEEK_INLINE uint64_t pick(bool isFirst, uint64_t first, uint64_t second) {
    return second ^ ((first ^ second) & -uint64_t{isFirst});
  }
  static CBORSEEK_INLINE Cell pick(bool isFirst, Cell first, Cell second) {
    return {static_cast<Type>(pick(isFirst, static_cast<uint64_t>(first.type),
                                   static_cast<uint64_t>(second.type))),
            static_cast<uint32_t>(pick(isFirst, first.size, second.size)),
            pick(isFirst, first.bits, second.bits)};
  }

  Type type = Type::Missing;
  // The bytes of text, those that a float is stored in, or the nanoseconds of a time. For a short
  // array: 1 more than its length, and `bits` is then where its elements start.
  uint32_t size = 0;
  uint64_t bits = 0;

 private:
  static Cell ofText(const uint8_t* text, size_t size) {
    return {Type::Text, static_cast<uint32_t>(size), std::bit_cast<uint64_t>(text)};
  }
};

}  // namespace cborseek
