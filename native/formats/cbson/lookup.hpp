// Finding a value within another. A step into the wrong type finds nothing.
#pragma once

#include "formats/cbson/names.hpp"
#include "read/follow.hpp"

namespace cborseek::cbson {

// The entries of a document or an array, or the bytes of a string or a binary value.
std::optional<uint64_t> lengthOf(Reader& in, const Element& value);

std::optional<Element> fieldOf(Reader& in, const Element& document, uint16_t id);

// A negative position counts from the end.
std::optional<Element> elementOf(Reader& in, const Element& array, int64_t position);

// `path` is lower-cased, as the names are.
std::optional<Element> follow(Reader& in, const Names& names, const Element& from,
                              const Path& path);

}  // namespace cborseek::cbson
