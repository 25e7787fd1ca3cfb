#include "cbor/value/found.hpp"

#include "cbor/resolve/transcoder.hpp"

namespace cborseek {

void appendField(FieldReader& fields, Found found, Buffer& out) {
  constexpr uint64_t kShortValue = 1024;
  if (found.meaning != nullptr) return appendScalar(out, *found.meaning);
  if (found.spread) appendHead(out, Kind::Array, found.places.size() + found.gaps.size());
  Resolver& resolver = fields.resolver();
  auto gap = found.gaps.begin();
  for (size_t index = 0;; ++index) {
    for (; gap != found.gaps.end() && *gap == index; ++gap) appendScalar(out, Scalar());
    if (index == found.places.size()) return;
    const Place place = found.places[index];
    const uint64_t end = place.isPlain() ? skipScalar(resolver.reader(), place.offset) : 0;
    if (end != 0 && end - place.offset <= std::min(kShortValue, resolver.limits().maxItemBytes))
      out.append(resolver.reader().read(place.offset, end - place.offset));
    else transcode(resolver, place, out);
  }
}

void appendWithout(Resolver& resolver, Place record, std::span<const uint64_t> omitted,
                   Buffer& out) {
  const auto first = std::ranges::upper_bound(omitted, record.offset);
  const bool holdsAny = first != omitted.end() && *first < skip(resolver.reader(), record);
  const Value value = holdsAny ? resolver.open(resolver.resolve(record)) : Value();
  if (!value.isContainer()) {
    transcode(resolver, record, out);
    return;
  }
  const Resolver::Level level(resolver, value.head);
  Buffer kept;
  uint64_t count = 0;
  for (Children entries(resolver, value); entries.next(); entries.skipValue()) {
    const size_t before = kept.size();
    if (value.kind == Kind::Map) kept.append(entries.key().encoded());
    if (std::ranges::binary_search(omitted, entries.value().offset)) {
      kept.truncate(before);
    } else {
      appendWithout(resolver, entries.value(), omitted, kept);
      ++count;
    }
  }
  appendHead(out, value.kind, count);
  out.append(kept.view());
}

}  // namespace cborseek
