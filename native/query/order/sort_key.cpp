#include "query/order/sort_key.hpp"

namespace cborseek {
namespace {

void appendSigned(Buffer& out, int64_t value) {
  out.appendBig(static_cast<uint64_t>(value) ^ kSignBit, 8);
}

// Appends the nearest float, and then whether the number is below, at or above it. If it differs
// from the float, its digits follow.
void appendNumber(Buffer& out, const Scalar& number) {
  const double nearest = (number.plainNumber() ? *number.plainNumber() : number.toDouble()) + 0.0;
  out.appendBig(number.isNaN() ? 0 : orderedBits(nearest), 8);
  const bool isFloat = number.form == Scalar::Form::Float || number.plainNumber();
  const std::weak_ordering side =
      isFloat ? std::weak_ordering::equivalent : order(number, Scalar::floating(nearest));
  out.push(std::is_lt(side) ? 0 : std::is_eq(side) ? 1 : 2);
  if (std::is_eq(side)) return;
  const Decimal exact = number.toDecimal();
  const size_t begin = out.size();
  appendSigned(out, exact.exponent() + std::ssize(exact.digits()));
  out.append(exact.digits());
  out.push(0);
  if (exact.negative()) invertFrom(out, begin);
}

}  // namespace

void appendSortKey(Buffer& out, const Scalar& value) {
  out.push(static_cast<uint8_t>(value.type));
  switch (value.type) {
    case Scalar::Type::Number: return appendNumber(out, value);
    case Scalar::Type::Boolean: return out.push(static_cast<uint8_t>(value.magnitude));
    case Scalar::Type::Instant:
      appendSigned(out, value.instant.seconds);
      return out.appendBig(value.instant.nanos, 4);
    case Scalar::Type::Text:
    case Scalar::Type::Bytes:
      for (std::string_view rest = asText(value.bytes); !rest.empty();) {
        const size_t zero = rest.find('\0');
        out.append(rest.substr(0, zero));
        if (zero == std::string_view::npos) break;
        out.appendBig(1, 2);
        rest.remove_prefix(zero + 1);
      }
      return out.appendBig(0, 2);
    case Scalar::Type::Null:
    case Scalar::Type::Other: return;
  }
}

}  // namespace cborseek
