#include "formats/arrow/type_sink.hpp"

#include "cbor/wire/utf8.hpp"
#include "formats/arrow/column_sink.hpp"

namespace cborseek::arrow {
namespace {

// A map with more keys than these has data for keys, and so does not make a struct.
constexpr size_t kMostColumns = 2000;
constexpr size_t kMostMembers = 200;
constexpr unsigned kMostDepth = 12;

void noteNumber(Observed& observed, const Scalar& number) {
  constexpr int64_t kIntegerDigits = 20;
  if (number.form == Scalar::Form::Float) {
    observed.seen |= Observed::Float;
  } else if (number.form == Scalar::Form::Integer && !number.derived &&
             !(number.negative && number.magnitude > INT64_MAX)) {
    observed.seen |= Observed::Integer;
    if (number.negative) observed.seen |= Observed::Negative;
    if (number.magnitude > INT64_MAX) observed.seen |= Observed::PastSigned;
    if (std::is_neq(order(number, Scalar::floating(number.toDouble()))))
      observed.seen |= Observed::PastFloat;
    observed.digits = std::max(observed.digits, kIntegerDigits);
  } else {
    const cborseek::Decimal exact = number.toDecimal();
    observed.seen |= Observed::Decimal;
    observed.digits = std::max(observed.digits, exact.exponent() + std::ssize(exact.digits()));
    observed.places = std::max(observed.places, -exact.exponent());
  }
}

unsigned seenOfTime(Instant time) {
  const bool isFar = std::abs(time.seconds) >= INT64_MAX / Instant::kNanosPerSecond;
  return Observed::Time | (time.nanos % 1000 != 0 ? Observed::Nanos : 0) |
         (isFar ? Observed::FarTime : 0);
}

}  // namespace

Observed* Observed::member(std::string_view key, size_t most) {
  if (const auto known = numbers.find(key); known != numbers.end()) return &members[known->second];
  if (members.size() == most || !utf8::isValid(asBytes(key))) return nullptr;
  numbers.emplace(key, members.size());
  return &members.emplace_back(Observed{std::string(key)});
}

void Observed::add(FieldReader& fields, Place place, unsigned depth) {
  const Value value = fields.open(place);
  if (value.isContainer()) {
    seen |= depth == kMostDepth ? Other : value.kind == Kind::Map ? Map : Array;
    if ((seen & Other) != 0 && depth != 0) return;
    for (Children entries(fields.resolver(), value); entries.next(); entries.skipValue()) {
      Observed* within = nullptr;
      if (value.kind == Kind::Array)
        within = elements.empty() ? &elements.emplace_back() : elements.data();
      else if (const Key key = entries.key(); key.isNamed())
        within = member(key.name(), depth == 0 ? kMostColumns : kMostMembers);
      if (within == nullptr) seen |= Other;
      else within->add(fields, entries.value(), depth + 1);
    }
    return;
  }
  const Scalar scalar = readScalar(fields.resolver(), value);
  switch (scalar.type) {
    case Scalar::Type::Null: break;
    case Scalar::Type::Number: noteNumber(*this, scalar); break;
    case Scalar::Type::Text: seen |= Text; break;
    case Scalar::Type::Bytes: seen |= Bytes; break;
    case Scalar::Type::Boolean: seen |= Boolean; break;
    case Scalar::Type::Instant: seen |= seenOfTime(scalar.instant); break;
    case Scalar::Type::Other: seen |= Other; break;
  }
}

void Observed::append(Buffer& out) const {
  appendHead(out, Kind::Array, 5);
  for (const int64_t figure : {int64_t{seen}, digits, places})
    appendScalar(out, Scalar::signedInteger(figure));
  if (elements.empty()) appendScalar(out, Scalar());
  else elements[0].append(out);
  appendHead(out, Kind::Array, members.size());
  for (const Observed& one : members) {
    appendHead(out, Kind::Array, 2);
    appendText(out, one.name);
    one.append(out);
  }
}

class TypeSink::TypeIntake final : public Intake {
 public:
  explicit TypeIntake(TypeSink& sink) : sink_(sink) {}

  bool take(Matches& matches) override {
    matches.forEach([&](uint64_t /*position*/, Place record) {
      sink_.add(matches.fields(), record);
      return !sink_.satisfied();
    });
    return !sink_.satisfied();
  }

 private:
  TypeSink& sink_;
};

std::unique_ptr<Sink::Intake> TypeSink::intake() { return std::make_unique<TypeIntake>(*this); }

void TypeSink::add(FieldReader& fields, Place record) {
  ++count_;
  if (!selection_.columns) return row_.add(fields, record, 0);
  for (const Selection::Column& column : *selection_.columns) {
    Observed* observed = row_.member(column.name, SIZE_MAX);
    const Found found = fields.find(column.field);
    if (observed != nullptr && !found.places.empty())
      withField(fields, found,
                [&](FieldReader& within, Place place) { observed->add(within, place, 1); });
  }
}

Rows TypeSink::finish() {
  Rows rows;
  appendHead(rows.bytes, Kind::Array, 2);
  appendHead(rows.bytes, Kind::Unsigned, count_);
  row_.append(rows.bytes);
  rows.endRow(0);
  return rows;
}

}  // namespace cborseek::arrow
