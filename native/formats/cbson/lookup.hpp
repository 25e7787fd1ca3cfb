// Finding a value within another. A step into the wrong type finds nothing.
#pragma once

#include "cbor/value/path.hpp"
#include "formats/cbson/arrays.hpp"
#include "formats/cbson/names.hpp"

namespace cborseek::cbson {

// Counts a container's entries by walking them.
uint64_t countOf(Reader& in, const Element& container);

// The entries of a document or an array, or the bytes of a string or a binary value.
std::optional<uint64_t> lengthOf(Reader& in, Arrays& arrays, const Element& value);

std::optional<Element> fieldOf(Reader& in, const Element& document, uint16_t id);

// `path` is lower-cased, as the names are.
std::optional<Element> follow(Reader& in, Arrays& arrays, const Names& names, const Element& from,
                              const Path& path);

}  // namespace cborseek::cbson
