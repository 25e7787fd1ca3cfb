// What bytes elsewhere in a file may depend on, so that changing it would change their meaning.
#pragma once

#include "cbor/resolve/value.hpp"

namespace cborseek {

struct Dependents {
  // The heads of strings that are long enough to take a number, were they in a namespace.
  std::vector<uint64_t> strings;
  // A shaped map defines a key set, for the rest of its item.
  bool keySets = false;
  // A record defines a key set, for the rest of the file.
  bool records = false;
  // String references or their namespaces, on which a frame's table of pointers depends.
  bool references = false;
  bool indefinite = false;
};

// Linear in the heads of `span`. Strings are listed only if they are `inNamespace`.
Dependents findDependents(Reader& in, Span span, bool inNamespace);

// Whether a string namespace (tag 256) opens between a place and the container that it holds.
bool opensNamespace(Reader& in, Place place, const Value& container);

}  // namespace cborseek
