#include "query/order/sort_key.hpp"

#include "query/order/float_order.hpp"

namespace cborseek {
namespace {

void appendSigned(Buffer& out, int64_t value) {
  out.appendBig(static_cast<uint64_t>(value) ^ kSignBit, 8);
}

// The nearest float, then on which side of it the number lies, and unless on neither its digits.
void appendNumber(Buffer& out, const Scalar& number) {
  const double nearest = number.toDouble() + 0.0;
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

LeadingBound::LeadingBound(std::string_view key, bool descending)
    : nearest_(std::numeric_limits<double>::quiet_NaN()), descending_(descending) {
  const uint64_t mask = descending ? UINT64_MAX : 0;
  if (!key.empty() &&
      static_cast<uint8_t>(asBytes(key)[0] ^ mask) == static_cast<uint8_t>(Scalar::Type::Number))
    nearest_ = fromOrderedBits(loadBig(&asBytes(key)[1], sizeof(double)) ^ mask);
}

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
      for (const uint8_t byte : value.bytes) {
        out.push(byte);
        if (byte == 0) out.push(1);
      }
      return out.appendBig(0, 2);
    case Scalar::Type::Null:
    case Scalar::Type::Other: return;
  }
}

}  // namespace cborseek
