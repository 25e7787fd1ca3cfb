#include "formats/arrow/column.hpp"

#include <cmath>

#include "formats/print/json.hpp"
#include "query/sinks/row_sink.hpp"

namespace cborseek::arrow {
namespace {

using Type = Scalar::Type;
using enum ColumnType::Kind;

constexpr size_t kDecimalBytes = 16;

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

void Column::clear() {
  length_ = nulls_ = 0;
  for (Buffer* buffer : {&validity_, &offsets_, &values_}) buffer->clear();
  for (Column& child : children_) child.clear();
  if (hasOffsets(*type_)) endValue(0);
}

CBORSEEK_INLINE void Column::endValue(uint64_t end) {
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

CBORSEEK_INLINE bool Column::addInteger(const Scalar& number) {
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

CBORSEEK_INLINE bool Column::addFloat(const Scalar& number) {
  const double real = number.toDouble();
  // Decimals and bignums are rounded. An integer that a float would change may be an id.
  const bool fits =
      number.form == Scalar::Form::Float || number.plainNumber() ||
      ((number.form != Scalar::Form::Integer || number.derived) && std::isfinite(real)) ||
      std::is_eq(order(number, Scalar::floating(real)));
  if (!fits) return false;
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

CBORSEEK_INLINE bool Column::addScalar(const Scalar& value) {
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
  values_.append(value.bytes);
  endValue(values_.size());
  return true;
}

void Column::add(Vectors& matches, size_t field) {
  const Selection& rows = matches.rows();
  const Cell* cells = matches[field];
  const Row* next = rows.begin();
  while (next != rows.end()) {
    next = addRun(cells, next, rows.end());
    if (next == rows.end()) return;
    const Row row = *next++;
    if (cells[row].type <= Cell::Type::Null) {
      addNull();
    } else if (isPlain(cells[row]) &&
               cells[row].withScalar([&](const Scalar& value) { return addScalar(value); })) {
      mark(true);
    } else {
      // The general path reports what is wrong with a value.
      FieldReader& reader = matches.open(row);
      if (const Found found = reader.find(field); found.isAbsent()) addNull();
      else withField(reader, found, [&](FieldReader& within, Place place) { add(within, place); });
    }
  }
}

bool Column::isPlain(Cell cell) const {
  return cell.type != Cell::Type::Other && type_->kind < Json &&
         (cell.type != Cell::Type::Text || utf8::isAscii(cell.text()));
}

// Copies the cells that already are what the column holds, and returns the first row that is not.
const Row* Column::addRun(const Cell* cells, const Row* first, const Row* end) {
  const auto most = static_cast<size_t>(end - first);
  const Row* row = first;
  if (type_->kind == Text) {
    uint8_t* offsets = offsets_.room(most * sizeof(int32_t));
    uint8_t* const start = values_.room((most + 1) * Cell::kSlack);
    const size_t before = values_.size();
    size_t size = 0;
    for (; row != end && before < INT32_MAX / 2; ++row, offsets += sizeof(int32_t)) {
      const Cell cell = cells[*row];
      if (cell.type != Cell::Type::Text || cell.size > Cell::kSlack || !cell.isShortAscii()) break;
      std::memcpy(start + size, cell.text().data(), Cell::kSlack);
      size += cell.size;
      store(offsets, static_cast<int32_t>(before + size));
    }
    values_.commit(size);
    offsets_.commit(static_cast<size_t>(row - first) * sizeof(int32_t));
  } else if (type_->width == sizeof(uint64_t) && (type_->kind == Signed || type_->kind == Float)) {
    const Cell::Type held = type_->kind == Float ? Cell::Type::Float : Cell::Type::Integer;
    uint8_t* values = values_.room(most * sizeof(uint64_t));
    for (; row != end && cells[*row].type == held; ++row, values += sizeof(uint64_t))
      store(values, cells[*row].bits);
    values_.commit(static_cast<size_t>(row - first) * sizeof(uint64_t));
  }
  endRows(static_cast<size_t>(row - first));
  return row;
}

void Column::endRows(size_t count) {
  for (; count != 0 && length_ % 8 != 0; --count) mark(true);
  if (count >= 8) std::memset(validity_.extend(count / 8), UINT8_MAX, count / 8);
  length_ += count / 8 * 8;
  for (count %= 8; count != 0; --count) mark(true);
}

void Column::add(FieldReader& fields, Place place) {
  Resolver& resolver = fields.resolver();
  const Value value = fields.open(place);
  if (value.kind == Kind::Simple &&
      (value.argument == simple::kNull || value.argument == simple::kUndefined))
    return addNull();

  if (type_->kind < Json) [[likely]] {
    const Scalar scalar = readScalar(resolver, value);
    if (type_->kind == Text && scalar.type == Type::Text && !utf8::isValid(scalar.bytes))
      utf8::failInvalid(value.head);
    if (!addScalar(scalar)) throw Misfit();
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
