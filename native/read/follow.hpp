#pragma once

#include "cbor/value/path.hpp"
#include "read/navigator.hpp"

namespace cborseek {

// One step: a key in a map, or a position in an array, which counts from the end if negative. A
// step into anything else finds nothing.
std::optional<Place> step(Navigator& navigator, Place from, Key key);

// `steps` is a CBOR sequence of keys in normal form.
std::optional<Place> follow(Navigator& navigator, Place from, ByteView steps);

std::optional<Place> follow(Navigator& navigator, Place from, const Path& path);

}  // namespace cborseek
