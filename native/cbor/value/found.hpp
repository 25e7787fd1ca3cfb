// What a path has found, as one value that stands alone.
#pragma once

#include "cbor/value/fields.hpp"

namespace cborseek {

// A path through arrays gives an array of what it has found, with null in each gap.
void appendField(FieldReader& fields, Found found, Buffer& out);

// Calls `take(fields, place)` with the value that `appendField` would write.
template <class Take>
void withField(FieldReader& fields, Found found, Take take) {
  if (!found.spread && found.meaning == nullptr) return take(fields, found.places[0]);
  Buffer value;
  appendField(fields, found, value);
  BytesResolver resolver(value.view(), fields.resolver().limits());
  const FieldSet none;
  FieldReader within(none, fields.structuralTags());
  within.look(*resolver, {});
  take(within, Place());
}

// Appends a record without the entries whose values start at these offsets, which ascend.
void appendWithout(Resolver& resolver, Place record, std::span<const uint64_t> omitted,
                   Buffer& out);

}  // namespace cborseek
