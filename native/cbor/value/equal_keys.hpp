// Keys that a map has twice. Readers take the first, and most producers meant the last.
#pragma once

#include <functional>
#include <string>

#include "cbor/resolve/resolver.hpp"

namespace cborseek {

// Equal for keys that are equal to JavaScript, as 1 and 1.0 are.
std::string comparableKey(Key key);

// Calls `visit` for each key, in any map within a value, that equals an earlier one of its map.
// Returns the offset after the value.
using EqualKeyVisitor = std::function<void(Key key, uint64_t offset)>;
uint64_t findEqualKeys(Resolver& resolver, Place place, const EqualKeyVisitor& visit);

}  // namespace cborseek
