#include "formats/print/json.hpp"

#include <set>

#include "cbor/resolve/children.hpp"
#include "cbor/wire/tags.hpp"
#include "formats/print/diagnostic.hpp"

namespace cborseek::print {

// The keys of one object so far. Of duplicates the first wins in CBOR and the last in JSON, so the
// later ones must be left out.
class JsonWriter::Names {
 public:
  explicit Names(JsonWriter& writer) : writer_(writer), first_(writer.names_.size()) {}
  Names(const Names&) = delete;
  Names& operator=(const Names&) = delete;
  ~Names() { writer_.names_.resize(first_); }

  // Returns whether the key, which has been written at `text`, is new.
  CBORSEEK_INLINE bool add(Key key, Span text) {
    const Name name{hashOf(key.encoded()), key.type(), text};
    const uint64_t bit = uint64_t{1} << (name.hash >> 58);
    const bool listed = writer_.names_.size() - first_ < kMostListed;
    if (((hashBits_ & bit) != 0 || !listed) && isKnown(name)) [[unlikely]]
      return false;
    hashBits_ |= bit;
    if (!listed) return unlisted_.insert(spell(name)).second;
    writer_.names_.push_back(name);
    return true;
  }

 private:
  static constexpr size_t kMostListed = 128;

  static uint64_t hashOf(ByteView key) {
    const size_t size = key.size();
    return (size << 24 | uint64_t{key[size / 3]} << 16 | uint64_t{key[size / 2]} << 8 |
            key.back()) *
           0x9e3779b97f4a7c15U;
  }

  std::string_view textOf(const Name& name) const {
    return asText(writer_.out_.view().subspan(name.text.begin, name.text.size()));
  }
  std::pair<Key::Type, std::string> spell(const Name& name) const {
    return {name.type, std::string(textOf(name))};
  }

  bool isKnown(const Name& name) const {
    return std::ranges::any_of(std::span(writer_.names_).subspan(first_), [&](const Name& other) {
      return other.hash == name.hash && other.type == name.type && textOf(other) == textOf(name);
    });
  }

  JsonWriter& writer_;
  size_t first_;
  uint64_t hashBits_ = 0;
  std::set<std::pair<Key::Type, std::string>> unlisted_;
};

CBORSEEK_INLINE void JsonWriter::text(ByteView bytes, uint64_t offset) {
  if (!appendQuoted(out_, bytes)) [[unlikely]]
    invalidText_.found(offset);
}

CBORSEEK_INLINE uint64_t JsonWriter::value(Resolver& resolver, const Value& value) {
  if (value.kind == Kind::Text) {
    const Resolver::Content content = resolver.content(value);
    if (highlight == nullptr) [[likely]] {
      text(content.bytes, value.head);
    } else {
      out_.push('"');
      if (!appendHighlighted(out_, content.bytes, Escaping::Json, highlight))
        invalidText_.found(value.head);
      out_.push('"');
    }
    return content.end;
  }
  if (value.kind <= Kind::Negative) {
    appendInteger(out_, value.argument, value.kind == Kind::Negative);
    return value.end;
  }
  if (value.kind == Kind::Map) return object(resolver, value);
  if (value.kind == Kind::Array) return array(resolver, value);
  return uncommon(resolver, value);
}

CBORSEEK_INLINE void JsonWriter::name(Resolver& resolver, Key key, uint64_t offset) {
  if (key.isNamed()) [[likely]]
    return text(asBytes(key.name()), offset);
  Buffer notation;
  appendDiagnostic(notation, key.encoded(), resolver, offset);
  text(notation.view(), offset);
}

uint64_t JsonWriter::write(Resolver& resolver, const Value& value) {
  return this->value(resolver, value);
}

uint64_t JsonWriter::writeMarking(Resolver& resolver, const Value& record,
                                  std::vector<Stencil::Mark>& marks) {
  return object(resolver, record, &marks);
}

void JsonWriter::fill(const Stencil& stencil, Batch& batch, Row row) {
  const auto quick = [&](Cell cell, size_t /*column*/) {
    if (cell.type != Cell::Type::Text) return appendJsonScalar(out_, cell);
    return highlight == nullptr && appendPlainQuoted(out_, cell.text());
  };
  Resolver& resolver = batch.resolver();
  stencil.fill(out_, batch, row, quick,
               [&](Place place, size_t /*column*/) { write(resolver, resolver.resolve(place)); });
}

uint64_t JsonWriter::uncommon(Resolver& resolver, const Value& value) {
  if (value.kind == Kind::Tag) return tagged(resolver, value);
  if (value.kind == Kind::Bytes) {
    const Resolver::Content content = resolver.content(value);
    out_.append(R"({"$bytes":")");
    appendBase64(out_, content.bytes);
    out_.append(R"("})");
    return content.end;
  }

  if (value.kind == Kind::Float) {
    const double number = value.number();
    if (!std::isfinite(number)) out_.append(R"({"$float":")");
    appendFloat(out_, number);
    if (!std::isfinite(number)) out_.append(R"("})");
  } else if (value.argument == simple::kFalse || value.argument == simple::kTrue) {
    out_.append(value.argument == simple::kTrue ? "true" : "false");
  } else if (value.argument == simple::kNull || value.argument == simple::kUndefined) {
    out_.append("null");
  } else {
    out_.append(R"({"$simple":)");
    appendInteger(out_, value.argument);
    out_.push('}');
  }
  return value.end;
}

uint64_t JsonWriter::array(Resolver& resolver, const Value& array) {
  const Resolver::Level level(resolver, array.head);
  out_.push('[');
  Children elements(resolver, array);
  while (elements.next()) {
    if (elements.position() != 0) out_.push(',');
    elements.pass(value(resolver, resolver.resolve(elements.value())));
  }
  out_.push(']');
  return elements.offset();
}

uint64_t JsonWriter::object(Resolver& resolver, const Value& map,
                            std::vector<Stencil::Mark>* marks) {
  const Resolver::Level level(resolver, map.head);
  out_.push('{');
  const size_t empty = out_.size();
  Names names(*this);
  Children entries(resolver, map);
  while (entries.next()) {
    const size_t before = out_.size();
    if (before != empty) out_.push(',');
    const size_t start = out_.size();
    const uint64_t offset = entries.offset();
    const Key key = entries.key();
    name(resolver, key, offset);
    if (names.add(key, {start, out_.size()})) {
      out_.push(':');
      const Place place = entries.value();
      const Value member = resolver.resolve(place);
      const size_t begin = out_.size();
      entries.pass(member.kind == Kind::Map ? object(resolver, member, marks)
                                            : value(resolver, member));
      if (marks != nullptr && member.kind != Kind::Map) [[unlikely]]
        marks->push_back({place.offset, resolver.depth(), {begin, out_.size()}});
    } else {
      out_.truncate(before);
      entries.skipValue();
    }
  }
  out_.push('}');
  return entries.offset();
}

uint64_t JsonWriter::tagged(Resolver& resolver, const Value& tag) {
  const Resolver::Level level(resolver, tag.head);
  const Value content = resolver.resolve({tag.body});
  if (const std::optional<uint64_t> end = builtIn(resolver, tag, content)) return *end;
  out_.append(R"({"$tag":)");
  appendInteger(out_, tag.argument);
  out_.append(R"(,"value":)");
  const uint64_t end = write(resolver, content);
  out_.push('}');
  return end;
}

// Writes a tag that has a plain form, unless its content is not what that tag should hold.
std::optional<uint64_t> JsonWriter::builtIn(Resolver& resolver, const Value& tag,
                                            const Value& content) {
  if ((tag.argument == tag::kDateText && content.kind == Kind::Text) ||
      (tag.argument == tag::kSet && content.kind == Kind::Array) ||
      (tag.argument == tag::kMap && content.kind == Kind::Map))
    return write(resolver, content);

  if (tag.argument == tag::kDateEpoch) {
    const size_t before = out_.size();
    out_.push('"');
    if (appendTime(out_, content)) {
      out_.push('"');
      return content.end;
    }
    out_.truncate(before);
  }

  if (tag.argument == tag::kDecimalFraction) {
    const Scalar decimal = readScalar(resolver, tag);
    if (decimal.type != Scalar::Type::Number) return {};
    appendPrinted(out_, decimal);
    return skip(resolver.reader(), tag.body);
  }

  if (content.kind != Kind::Bytes) return {};
  if (tag.argument == tag::kBignum || tag.argument == tag::kNegativeBignum) {
    const Resolver::Content digits = resolver.content(content);
    if (digits.bytes.size() > kLongestBignum) return {};
    appendBignum(out_, digits.bytes, tag.argument == tag::kNegativeBignum);
    return digits.end;
  }

  const std::optional<CellType> cell = cellTypeOf(tag.argument);
  if (!cell || content.indefinite || content.argument % cell->width != 0) return {};
  array(resolver, resolver.open(tag));
  return content.end;
}

}  // namespace cborseek::print
