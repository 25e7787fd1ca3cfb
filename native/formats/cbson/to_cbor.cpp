#include "formats/cbson/to_cbor.hpp"

#include "base/hex.hpp"
#include "base/stack.hpp"
#include "cbor/wire/head.hpp"
#include "cbor/wire/tags.hpp"
#include "cbor/wire/utf8.hpp"
#include "formats/cbson/lookup.hpp"

namespace cborseek::cbson {
namespace {

// The years 1 to 9999, in milliseconds.
constexpr int64_t kFirstDate = -62'135'596'800'000;
constexpr int64_t kLastDate = 253'402'300'799'999;
constexpr uint8_t kLargestScale = 28;

// .NET's layout, which is not IEEE 754's.
struct Decimal {
  uint64_t low;
  uint32_t high;
  uint16_t reserved;
  uint8_t scale;
  uint8_t sign;
};
static_assert(sizeof(Decimal) == 16);

class CborWriter {
 public:
  CborWriter(Codec& codec, Reader& in, const Conversion& conversion, Buffer& out)
      : codec_(codec), in_(in), conversion_(conversion), out_(out) {}

  bool anyNamed() const { return anyNamed_; }

  void value(const Element& element) {
    const uint64_t at = element.span.begin;
    switch (element.type) {
      case Type::Null: return appendHead(out_, Kind::Simple, simple::kNull);
      case Type::Boolean: return boolean(in_.byte(at) != 0);
      case Type::Int32: return integer(read<int32_t>(in_, at));
      case Type::Int64: return int64(read<int64_t>(in_, at));
      case Type::Double:
        if (keepsTypes()) startNamed("Double", 1);
        return float64(at);
      case Type::Decimal: return decimal(at);
      case Type::Date: return date(at);
      case Type::String: return string(element.span);
      case Type::Binary: return binary(element.span);
      case Type::ObjectId: return objectId(element.span);
      case Type::Document:
      case Type::Array: return container(element);
    }
  }

 private:
  bool keepsTypes() const { return conversion_.form == Form::StoredTypes; }

  void container(const Element& element) {
    const uint32_t maxDepth = conversion_.limits.maxDepth;
    if (++depth_ > maxDepth) failLimit("nesting", "maxDepth", maxDepth, element.span.begin);
    guardStack(depth_, element.span.begin);
    if (element.type == Type::Document) document(element);
    else if (keepsTypes() && isCoordinates(element)) coordinates(element);
    else array(element);
    --depth_;
  }

  void document(const Element& document) {
    Elements fields(in_, document);
    startContainer(Kind::Map, checkFields(fields), document);
    while (const std::optional<Element> field = fields.next()) {
      const ByteView key = codec_.names.keyOf(*field);
      const uint64_t most = conversion_.limits.maxExpansion;
      expansion_ += key.size();
      if (expansion_ > most)
        failLimit("the size of the names", "maxExpansion", most, field->span.begin);
      out_.append(key);
      value(*field);
    }
  }

  // Returns their number, which CBOR needs first. It enters no value, so all passes stay linear.
  uint64_t checkFields(Elements fields) {
    const OffsetTable& table = fields.table();
    codec_.seen.startDocument(codec_.names);
    uint64_t count = 0;
    uint64_t pointedAt = 0;
    for (; const std::optional<Element> field = fields.next(); ++count) {
      const uint64_t header = field->span.begin - kHeaderBytes;
      codec_.names.keyOf(*field);
      if (!codec_.seen.add(field->key)) {
        throw Error(code::kDuplicateKey,
                    "a document has id " + std::to_string(field->key) +
                        " twice, as when two names differ only in case",
                    header);
      }
      if (table.find(in_, field->key) == header) ++pointedAt;
    }
    if (pointedAt != table.usedSlots(in_)) table.failMismatch();
    return count;
  }

  void array(const Element& array) {
    startContainer(Kind::Array, countOf(in_, array), array);
    Elements elements(in_, array);
    while (const std::optional<Element> element = elements.next()) value(*element);
  }

  void startContainer(Kind kind, uint64_t count, const Element& container) {
    const uint64_t most = conversion_.limits.maxElements;
    if (count > most) failLimit("the number of entries", "maxElements", most, container.span.begin);
    appendHead(out_, kind, count);
  }

  // Two doubles under the keys "0" and "1", where an array has the numbers 0 and 1.
  bool isCoordinates(const Element& array) {
    Elements elements(in_, array);
    const auto nextIs = [&](uint16_t key) {
      const std::optional<Element> element = elements.next();
      return element && element->type == Type::Double && element->key == key;
    };
    return nextIs('0') && nextIs('1') && !elements.next();
  }

  void coordinates(const Element& array) {
    startNamed("Coordinates", 2);
    Elements elements(in_, array);
    while (const std::optional<Element> element = elements.next()) float64(element->span.begin);
  }

  void boolean(bool value) {
    appendHead(out_, Kind::Simple, value ? simple::kTrue : simple::kFalse);
  }

  void integer(int64_t value) {
    if (value < 0) appendHead(out_, Kind::Negative, static_cast<uint64_t>(~value));
    else appendHead(out_, Kind::Unsigned, static_cast<uint64_t>(value));
  }

  // Its width tells it from an int32, and leaves room to poke any other int64.
  void int64(int64_t value) {
    if (keepsTypes()) startNamed("Int64", 1);
    appendHead(out_, value < 0 ? Kind::Negative : Kind::Unsigned,
               static_cast<uint64_t>(value < 0 ? ~value : value), sizeof value);
  }

  void float64(uint64_t at) {
    appendHead(out_, Kind::Float, read<uint64_t>(in_, at), sizeof(double));
  }

  void decimal(uint64_t at) {
    auto [low, high, reserved, scale, sign] = read<Decimal>(in_, at);
    if (reserved != 0 || scale > kLargestScale || (sign & 0x7fU) != 0)
      fail(code::kMalformed, "a decimal has a scale or a sign that .NET does not allow", at);

    if (conversion_.form != Form::Log) {
      startNamed("Decimal", 3);
      integer96(Kind::Unsigned, high, low);
      integer(scale);
      return boolean(sign != 0);
    }
    appendHead(out_, Kind::Tag, tag::kDecimalFraction);
    appendHead(out_, Kind::Array, 2);
    integer(-int64_t{scale});
    if (sign == 0 || (low | high) == 0) return integer96(Kind::Unsigned, high, low);
    integer96(Kind::Negative, low == 0 ? high - 1 : high, low - 1);
  }

  void integer96(Kind kind, uint32_t high, uint64_t low) {
    if (high == 0) return appendHead(out_, kind, low);
    const auto highBytes = static_cast<size_t>(divideUp(std::bit_width(high), 8));
    appendHead(out_, Kind::Tag, kind == Kind::Negative ? tag::kNegativeBignum : tag::kBignum);
    appendHead(out_, Kind::Bytes, highBytes + sizeof low);
    out_.appendBig(high, highBytes);
    out_.appendBig(low, sizeof low);
  }

  // In the year 9999 a double still tells thirtieths of a millisecond apart.
  void date(uint64_t at) {
    const auto time = read<int64_t>(in_, at);
    if (time < kFirstDate || time > kLastDate)
      fail(code::kMalformed, "a date is outside the years 1 to 9999", at);
    appendHead(out_, Kind::Tag, tag::kDateEpoch);
    if (time % 1000 == 0) integer(time / 1000);
    else appendDouble(out_, static_cast<double>(time) / 1000);
  }

  void string(Span span) {
    const uint64_t begin = span.begin + kSizeBytes;
    const ByteView stored = in_.read(begin, span.end - begin);
    if (stored.back() != 0) fail(code::kMalformed, "a string does not end in a zero", span.begin);
    const ByteView text = stored.first(stored.size() - 1);
    if (!conversion_.allowInvalidUtf8 && !utf8::isValid(text)) utf8::failInvalid(span.begin);
    appendText(out_, asText(text));
  }

  void binary(Span span) {
    if (const uint8_t subtype = in_.byte(span.begin + kSizeBytes); subtype != 0) {
      startRecord("Binary", 2);
      appendText(out_, "subtype");
      integer(subtype);
      appendText(out_, "bytes");
    }
    const Span content{span.begin + kSizeBytes + 1, span.end};
    appendHead(out_, Kind::Bytes, content.size());
    in_.appendTo(out_, content);
  }

  void objectId(Span span) {
    startRecord("ObjectId", 1);
    appendText(out_, "hex");
    appendHead(out_, Kind::Text, 2 * span.size());
    appendHex(out_, in_.read(span.begin, span.size()));
  }

  void startNamed(std::string_view name, uint64_t parts) {
    anyNamed_ = true;
    appendHead(out_, Kind::Tag, tag::kNamedObject);
    appendHead(out_, Kind::Array, 1 + parts);
    appendText(out_, name);
  }

  // Paths and queries enter a named object whose one part is a map.
  void startRecord(std::string_view name, uint64_t fields) {
    startNamed(name, 1);
    appendHead(out_, Kind::Map, fields);
  }

  Codec& codec_;
  Reader& in_;
  const Conversion& conversion_;
  Buffer& out_;
  uint32_t depth_ = 0;
  uint64_t expansion_ = 0;
  bool anyNamed_ = false;
};

}  // namespace

bool Codec::toCbor(Reader& in, const Element& value, const Conversion& conversion, Buffer& out) {
  requireWithin(conversion.limits, value.span);
  CborWriter writer(*this, in, conversion, out);
  writer.value(value);
  return writer.anyNamed();
}

void requireWithin(const Limits& limits, Span value) {
  if (value.size() > limits.maxItemBytes)
    failLimit("the size of a value", "maxItemBytes", limits.maxItemBytes, value.begin);
}

}  // namespace cborseek::cbson
