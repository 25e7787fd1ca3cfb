#pragma once

#include "cbor/resolve/dictionary.hpp"

namespace cborseek {

// Rewrites the maps of whole items that stand alone as cbor-x's records, for the end of a file that
// has made the `known` definitions. A new key set is defined where it is first used, with an id
// that the file has never used; with none left, its maps stay as they are. Linear in `items`.
//
// It keeps nothing: a new id counts only once the result has been fed to the file's index builder.
Buffer packRecords(ByteView items, const Dictionary& known);

}  // namespace cborseek
