#include "cbor/resolve/transcoder.hpp"

#include "cbor/resolve/children.hpp"
#include "cbor/wire/tags.hpp"

namespace cborseek {
namespace {

bool needsContext(Reader& in, const Head& head, uint64_t offset) {
  if (head.kind != Kind::Tag) return false;
  const uint64_t number = head.argument;
  if (number == tag::kOldRecordDefinition) return isRecordDefinition(in, offset + head.size);
  return number == tag::kStringRef || number == tag::kShapedArray || number == tag::kShapedMap ||
         number == tag::kRecordDefinition || number == tag::kBundledStrings ||
         tag::isRecordId(number);
}

class Transcoder {
 public:
  Transcoder(Resolver& resolver, Buffer& out)
      : resolver_(resolver), in_(resolver.reader()), out_(out) {}

  uint64_t copy(Place place) {
    if (!place.isPlain()) return expand(resolver_.resolve(place));

    for (uint64_t offset = place.offset;;) {
      const Head head = readHead(in_, offset);
      const uint64_t body = offset + head.size;
      if (needsContext(in_, head, offset)) return expand(resolver_.resolve({offset}));
      if (head.isContainer()) return copyContainer(head, offset);
      if (head.kind != Kind::Tag) return keep({offset, skip(in_, offset)});

      if (head.argument == tag::kRecordDefinitions && isRecordDefinition(in_, body)) {
        const Head array = readHead(in_, body);
        offset = skip(in_, body + array.size, array.argument - 1);
      } else {
        offset = head.argument == tag::kStringSpace ? body : keep({offset, body});
      }
    }
  }

 private:
  uint64_t keep(Span span) {
    in_.appendTo(out_, span);
    return span.end;
  }

  uint64_t copyContainer(const Head& head, uint64_t offset) {
    const Resolver::Level level(resolver_, offset);
    offset = keep({offset, offset + head.size});
    for (uint64_t i = 0; head.indefinite ? in_.byte(offset) != kBreak : i < head.argument; ++i) {
      if (head.kind == Kind::Map) offset = copy({offset});
      offset = copy({offset});
    }
    return head.indefinite ? keep({offset, offset + 1}) : offset;
  }

  uint64_t expand(const Value& value) {
    if (value.isString()) {
      keep({value.head, value.body + value.argument});
    } else if (value.kind == Kind::Float) {
      appendHead(out_, Kind::Float, value.argument, value.size - 1U);
    } else if (value.isContainer()) {
      return expandContainer(value);
    } else {
      appendHead(out_, value.kind, value.argument);
    }
    return value.end;
  }

  uint64_t expandContainer(const Value& container) {
    const Resolver::Level level(resolver_, container.head);
    appendHead(out_, container.kind, countChildren(resolver_, container));
    Children entries(resolver_, container);
    while (entries.next()) {
      if (container.kind == Kind::Map) out_.append(entries.key().encoded());
      entries.pass(copy(entries.value()));
    }
    return entries.offset();
  }

  Resolver& resolver_;
  Reader& in_;
  Buffer& out_;
};

}  // namespace

uint64_t transcode(Resolver& resolver, Place place, Buffer& out) {
  if (place.isPlain()) {
    Skipper skipper(place.offset);
    const uint64_t end = skipper.finish(resolver.reader());
    const uint64_t most = resolver.limits().maxItemBytes;
    if (end - place.offset > most)
      failLimit("the size of a value", "maxItemBytes", most, place.offset);
    if (!skipper.sawTag()) {
      resolver.reader().appendTo(out, {place.offset, end});
      return end;
    }
  }
  return Transcoder(resolver, out).copy(place);
}

}  // namespace cborseek
