#include "tools/edit/equality.hpp"

#include <cmath>
#include <limits>
#include <map>

#include "tools/edit/numbers.hpp"
#include "cbor/resolve/children.hpp"
#include "cbor/wire/tags.hpp"

namespace cborseek {
namespace {

constexpr uint64_t kUint8ArrayTag = 64;

// Writes an item in a form that all items equal to it share. It is compared, and never parsed.
class Comparable {
 public:
  Comparable(ByteView item, const Limits& limits) : resolver_(item, limits) { write({}, form_); }

  std::string_view form() const { return asText(form_.view()); }

 private:
  // Each returns the offset after the value.
  uint64_t write(Place place, Buffer& out) {
    const Value value = resolver_->resolve(place);
    if (value.kind == Kind::Tag) return writeTagged(value, out);
    if (value.kind == Kind::Map) return writeUnordered(value, out);
    if (value.kind == Kind::Array) return writeArray(value, out);
    if (value.isString()) {
      const Resolver::Content content = resolver_->content(value);
      appendHead(out, value.kind, content.bytes.size());
      out.append(content.bytes);
      return content.end;
    }

    if (const std::optional<Head> integer = exactInteger(value)) {
      appendHead(out, integer->kind, integer->argument);
    } else if (value.kind != Kind::Float) {
      appendHead(out, value.kind, value.argument);
    } else if (const double number = value.number(); number == 0) {
      appendHead(out, Kind::Unsigned, 0);
    } else {
      appendDouble(out, std::isnan(number) ? std::numeric_limits<double>::quiet_NaN() : number);
    }
    return value.end;
  }

  uint64_t writeTagged(const Value& tagged, Buffer& out) {
    const Resolver::Level level(*resolver_, tagged.head);
    const uint64_t number = tagged.argument;
    if (number == tag::kMap || number == kUint8ArrayTag) return write({tagged.body}, out);
    if (cellTypeOf(number)) {
      if (const Value cells = resolver_->open(tagged); cells.kind == Kind::Array)
        return writeArray(cells, out);
    }

    const Value content = resolver_->resolve({tagged.body});
    if ((number == tag::kBignum || number == tag::kNegativeBignum) && content.kind == Kind::Bytes)
      return writeBignum(number, content, out);
    appendHead(out, Kind::Tag, number);
    return number == tag::kSet && content.kind == Kind::Array ? writeUnordered(content, out)
                                                              : write({tagged.body}, out);
  }

  uint64_t writeBignum(uint64_t number, const Value& string, Buffer& out) {
    const Resolver::Content content = resolver_->content(string);
    ByteView digits = content.bytes;
    while (!digits.empty() && digits[0] == 0) digits = digits.subspan(1);
    if (digits.size() > sizeof(uint64_t)) {
      appendHead(out, Kind::Tag, number);
      appendBytes(out, digits);
    } else {
      appendHead(out, number == tag::kBignum ? Kind::Unsigned : Kind::Negative,
                 digits.empty() ? 0 : loadBig(digits.data(), digits.size()));
    }
    return content.end;
  }

  uint64_t writeArray(const Value& array, Buffer& out) {
    const Resolver::Level level(*resolver_, array.head);
    out.push(initialByte(Kind::Array, 31));
    Children elements(*resolver_, array);
    while (elements.next()) elements.pass(write(elements.value(), out));
    out.push(kBreak);
    return elements.offset();
  }

  // A map, of whose duplicate keys the first counts, or the elements of a set.
  uint64_t writeUnordered(const Value& container, Buffer& out) {
    const Resolver::Level level(*resolver_, container.head);
    std::map<std::string, Buffer> sorted;
    Children entries(*resolver_, container);
    while (entries.next()) {
      Buffer key;
      Buffer value;
      const uint64_t end = write(entries.value(), key);
      entries.pass(container.kind == Kind::Map ? write({end}, value) : end);
      sorted.try_emplace(std::string(asText(key.view())), std::move(value));
    }
    appendHead(out, container.kind, sorted.size());
    for (const auto& [key, value] : sorted) {
      out.append(key);
      out.append(value.view());
    }
    return entries.offset();
  }

  BytesResolver resolver_;
  Buffer form_;
};

}  // namespace

bool sameValue(ByteView a, ByteView b, const Limits& limits) {
  return asText(a) == asText(b) || Comparable(a, limits).form() == Comparable(b, limits).form();
}

}  // namespace cborseek
