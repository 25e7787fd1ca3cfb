#include "tools/edit/equality.hpp"

#include <map>

#include "cbor/resolve/children.hpp"
#include "cbor/value/scalar.hpp"
#include "cbor/wire/tags.hpp"

namespace cborseek {
namespace {

// Writes an item in a form that all items equal to it share. It is compared, and never parsed.
class Comparable {
 public:
  Comparable(ByteView item, const Limits& limits) : resolver_(item, limits) { write({}, form_); }

  std::string_view form() const { return asText(form_.view()); }

 private:
  // Each returns the offset after the value.
  uint64_t write(Place place, Buffer& out) {
    const Value value = resolver_->resolve(place);
    if (const Scalar scalar = readScalar(*resolver_, value);
        scalar.type == Scalar::Type::Number && !scalar.derived) {
      appendScalar(out, scalar);
      return skip(resolver_->reader(), place);
    }
    if (value.kind == Kind::Tag) return writeTagged(value, out);
    if (value.kind == Kind::Map) return writeUnordered(value, out);
    if (value.kind == Kind::Array) return writeArray(value, out);
    if (value.isString()) {
      const Resolver::Content content = resolver_->content(value);
      appendHead(out, value.kind, content.bytes.size());
      out.append(content.bytes);
      return content.end;
    }
    appendHead(out, value.kind, value.argument);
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
    appendHead(out, Kind::Tag, number);
    return number == tag::kSet && content.kind == Kind::Array ? writeUnordered(content, out)
                                                              : write({tagged.body}, out);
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
