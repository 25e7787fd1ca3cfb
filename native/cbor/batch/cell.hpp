#pragma once

#include "cbor/value/scalar.hpp"

namespace cborseek {

// The value of one field in one record, if it is a common scalar. Anything else is `Other`, and is
// left to the general reader.
struct Cell {
  enum class Type : uint8_t { Missing, Null, Boolean, Integer, Float, Text, Other };

  // So many bytes can be read past the end of a cell's text, which spares short text a loop.
  static constexpr size_t kSlack = 32;

  // The well-formed value that starts at `at`. It is `Other` unless `window` has it and the slack.
  static CBORSEEK_INLINE Cell of(ByteView window, size_t at) {
    if (at >= window.size() || window.size() - at < 2 * kSlack) [[unlikely]]
      return {Type::Other};
    const uint8_t* bytes = window.data() + at;
    if (isShortText(bytes[0])) return ofText(bytes + 1, bytes[0] - size_t{kEmptyText});
    const Head head = parseHead(bytes, 0);
    if (head.kind <= Kind::Negative && head.argument <= INT64_MAX)
      return {Type::Integer, 0, head.kind == Kind::Negative ? ~head.argument : head.argument};
    if (head.kind == Kind::Float)
      return {Type::Float, head.size, std::bit_cast<uint64_t>(head.number())};
    if (head.isDefinite(Kind::Text) &&
        head.argument <= std::min<size_t>(window.size() - at - head.size - kSlack, UINT32_MAX))
      return ofText(bytes + head.size, head.argument);
    if (head.kind != Kind::Simple || head.argument - simple::kFalse > 3) return {Type::Other};
    return head.argument >= simple::kNull ? Cell{Type::Null}
                                          : Cell{Type::Boolean, 0, head.argument - simple::kFalse};
  }

  int64_t integer() const { return static_cast<int64_t>(bits); }
  double real() const { return std::bit_cast<double>(bits); }
  ByteView text() const { return {std::bit_cast<const uint8_t*>(bits), size}; }

  // Calls `use(Scalar)` for a cell that is neither `Missing` nor `Other`. Each type has a call of
  // its own, so that a general rule, once inlined, becomes the code for that type.
  template <class Use>
  CBORSEEK_INLINE auto withScalar(Use use) const {
    if (type == Type::Integer) return use(Scalar::signedInteger(integer()));
    if (type == Type::Float) return use(Scalar::floating(real()));
    if (type == Type::Text) return use(Scalar::text(text()));
    return use(type == Type::Null ? Scalar()
                                  : Scalar{.type = Scalar::Type::Boolean, .magnitude = bits});
  }

  // A number that a double holds exactly, and that is not NaN.
  CBORSEEK_INLINE std::optional<double> plainNumber() const {
    if (type == Type::Float) return Scalar::floating(real()).plainNumber();
    return type == Type::Integer ? Scalar::signedInteger(integer()).plainNumber() : std::nullopt;
  }

  Type type = Type::Missing;
  // The bytes of text, or those that a float is stored in.
  uint32_t size = 0;
  uint64_t bits = 0;

 private:
  static Cell ofText(const uint8_t* text, size_t size) {
    return {Type::Text, static_cast<uint32_t>(size), std::bit_cast<uint64_t>(text)};
  }
};

}  // namespace cborseek
