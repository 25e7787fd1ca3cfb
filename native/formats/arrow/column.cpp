#include "formats/arrow/column.hpp"

#include <cmath>

#include "formats/print/json.hpp"

namespace cborseek::arrow {
namespace {

using Type = Scalar::Type;
using enum ColumnType::Kind;

constexpr size_t kDecimalBytes = 16;

void appendBit(Buffer& bits, uint64_t index, bool value) {
  if (index % 8 == 0) bits.push(0);
  bits.data()[index / 8] |= static_cast<uint8_t>(static_cast<unsigned>(value) << (index % 8));
}

bool hasOffsets(const ColumnType& type) { return type.kind >= Text && type.kind <= List; }

bool isNegativeZero(double real) { return real == 0 && std::signbit(real); }

}  // namespace

Column::Column(const ColumnType& type, const TimeRules& times) : type_(&type), times_(&times) {
  for (const ColumnType& child : type.children) children_.emplace_back(child, times);
  if (hasOffsets(type)) endValue(0);
}

uint64_t Column::bytes() const {
  uint64_t total = validity_.size() + offsets_.size() + values_.size();
  for (const Column& child : children_) total += child.bytes();
  return total;
}

void Column::mark(bool valid) {
  appendBit(validity_, length_++, valid);
  nulls_ += valid ? 0 : 1;
}

void Column::endValue(uint64_t end) {
  if (end > INT32_MAX)
    throw Error(code::kLimit, "a value is over the 2 GiB that an Arrow column can hold");
  offsets_.appendLittle(end, sizeof(int32_t));
}

void Column::addNull() {
  if (type_->kind == Boolean) {
    appendBit(values_, length_, false);
  } else if (type_->kind == Struct) {
    for (Column& child : children_) child.addNull();
  } else if (hasOffsets(*type_)) {
    endValue(type_->kind == List ? children_[0].length_ : values_.size());
  } else {
    const size_t size = type_->kind == Decimal ? kDecimalBytes : type_->width;
    std::memset(values_.extend(size), 0, size);
  }
  mark(false);
}

bool Column::addStored(const uint8_t* stored) {
  constexpr uint8_t kDouble = initialByte(Kind::Simple, 27);
  const ColumnType::Kind kind = type_->kind;
  if (kind == Text && isShortText(stored[0])) {
    const size_t size = stored[0] - size_t{kEmptyText};
    if (!utf8::isAscii({stored + 1, size})) return false;
    std::memcpy(values_.room(FieldReader::kStoredBytes), stored + 1, FieldReader::kStoredBytes - 1);
    values_.commit(size);
    endValue(values_.size());
  } else if (kind == Float && type_->width == sizeof(double) && stored[0] == kDouble) {
    values_.appendLittle(loadBig(stored + 1, sizeof(double)), sizeof(double));
  } else if (kind == Signed && type_->width == sizeof(int64_t) &&
             stored[0] <= initialByte(Kind::Unsigned, 27)) {
    const uint64_t number = parseHead(stored, 0).argument;
    if (number > INT64_MAX) return false;
    values_.appendLittle(number, sizeof(int64_t));
  } else {
    return false;
  }
  mark(true);
  return true;
}

void Column::add(FieldReader& fields, Place place) {
  Resolver& resolver = fields.resolver();
  const Value value = fields.open(place);
  if (value.kind == Kind::Simple &&
      (value.argument == simple::kNull || value.argument == simple::kUndefined))
    return addNull();

  if (type_->kind < Json) [[likely]] {
    if (!addScalar(readScalar(resolver, value), value.head)) throw Misfit();
  } else if (type_->kind == Json) {
    print::InvalidText refused;
    print::JsonWriter(values_, refused).write(resolver, resolver.resolve(place));
    endValue(values_.size());
  } else if (value.kind != (type_->kind == List ? Kind::Array : Kind::Map)) {
    throw Misfit();
  } else if (type_->kind == List) {
    for (Children elements(resolver, value); elements.next(); elements.skipValue())
      children_[0].add(fields, elements.value());
    endValue(children_[0].length_);
  } else {
    addMembers(fields, value);
  }
  mark(true);
}

void Column::addMembers(FieldReader& fields, const Value& map) {
  const std::vector<ColumnType>& types = type_->children;
  // Records mostly have their keys in the order of the columns.
  size_t next = 0;
  for (Children entries(fields.resolver(), map); entries.next(); entries.skipValue()) {
    const Key key = entries.key();
    if (!key.isNamed()) throw Misfit();
    size_t tried = 0;
    for (; tried < types.size(); ++tried, ++next) {
      if (next == types.size()) next = 0;
      if (sameText(types[next].name, key.name())) break;
    }
    if (tried == types.size()) throw Misfit{std::string(key.name())};
    try {
      // Of equal keys the first wins.
      if (children_[next].length_ == length_) children_[next].add(fields, entries.value());
    } catch (Misfit& misfit) {
      misfit.path = types[next].name + (misfit.path.empty() ? "" : ".") + misfit.path;
      throw;
    }
    ++next;
  }
  for (Column& child : children_) {
    if (child.length_ == length_) child.addNull();
  }
}

bool Column::addScalar(const Scalar& value, uint64_t offset) {
  const ColumnType::Kind kind = type_->kind;
  if (kind == Timestamp) return addTime(value);
  if (value.type == Type::Number)
    return kind == Float     ? addFloat(value)
           : kind == Decimal ? addDecimal(value)
                             : (kind == Signed || kind == Unsigned) && addInteger(value);
  if (kind == Boolean && value.type == Type::Boolean) {
    appendBit(values_, length_, value.magnitude != 0);
    return true;
  }
  if (!(kind == Text && value.type == Type::Text) && !(kind == Bytes && value.type == Type::Bytes))
    return false;
  if (kind == Text && !utf8::isValid(value.bytes)) utf8::failInvalid(offset);
  values_.append(value.bytes);
  endValue(values_.size());
  return true;
}

bool Column::addInteger(const Scalar& number) {
  uint64_t magnitude = number.magnitude;
  bool negative = number.negative;
  if (number.form == Scalar::Form::Float) {
    const double size = std::abs(number.real);
    if (!(size < 0x1p64) || size != std::floor(size) || isNegativeZero(number.real)) return false;
    negative = number.real < 0;
    magnitude = static_cast<uint64_t>(size) - (negative ? 1 : 0);
  } else if (number.form != Scalar::Form::Integer) {
    return false;
  }
  const unsigned bits = 8 * type_->width - (type_->kind == Signed ? 1 : 0);
  if (std::cmp_greater(std::bit_width(magnitude), bits) || (negative && type_->kind == Unsigned))
    return false;
  values_.appendLittle(negative ? ~magnitude : magnitude, type_->width);
  return true;
}

bool Column::addFloat(const Scalar& number) {
  const double real = number.toDouble();
  const bool isExact = number.form == Scalar::Form::Float || number.plainNumber() ||
                       std::is_eq(order(number, Scalar::floating(real)));
  if (!isExact) return false;
  if (type_->width == sizeof real) {
    values_.appendLittle(std::bit_cast<uint64_t>(real), sizeof real);
    return true;
  }
  if (std::isfinite(real) && std::abs(real) > std::numeric_limits<float>::max()) return false;
  const auto narrow = static_cast<float>(real);
  if (narrow != real && !number.isNaN()) return false;
  values_.appendLittle(std::bit_cast<uint32_t>(narrow), sizeof narrow);
  return true;
}

bool Column::addTime(const Scalar& value) {
  const std::optional<Instant> time = times_->instantOf(value);
  int64_t perSecond = 1;
  for (unsigned place = 0; place < type_->scale; ++place) perSecond *= 10;
  const int64_t nanosPerUnit = Instant::kNanosPerSecond / perSecond;
  if (!time || time->nanos % nanosPerUnit != 0 || std::abs(time->seconds) >= INT64_MAX / perSecond)
    return false;
  values_.appendLittle(
      static_cast<uint64_t>(time->seconds * perSecond + time->nanos / nanosPerUnit),
      sizeof(int64_t));
  return true;
}

bool Column::addDecimal(const Scalar& number) {
  if (number.form == Scalar::Form::Float &&
      (!std::isfinite(number.real) || isNegativeZero(number.real)))
    return false;
  const cborseek::Decimal units = number.toDecimal().timesTenTo(type_->scale);
  if (!units.digits().empty() &&
      (units.exponent() < 0 || units.exponent() + std::ssize(units.digits()) > type_->width))
    return false;
  Buffer magnitude;
  if (!units.digits().empty()) units.appendMagnitude(magnitude);
  // CBOR's negative magnitude is the complement of two's complement.
  const uint8_t sign = units.negative() && !units.digits().empty() ? 0xff : 0;
  for (size_t k = 0; k < kDecimalBytes; ++k)
    values_.push(sign ^ (k < magnitude.size() ? magnitude.view()[magnitude.size() - 1 - k] : 0));
  return true;
}

void Column::write(Buffer& out) const {
  out.appendLittle(length_, sizeof(uint32_t));
  out.appendLittle(nulls_, sizeof(uint32_t));
  for (const ByteView buffer :
       {nulls_ != 0 ? validity_.view() : ByteView(), offsets_.view(), values_.view()}) {
    out.appendLittle(buffer.size(), sizeof(uint64_t));
    out.append(buffer);
    out.appendLittle(0, -buffer.size() % 8);
  }
  for (const Column& child : children_) child.write(out);
}

}  // namespace cborseek::arrow
