#pragma once

#include "cbor/resolve/key.hpp"

namespace cborseek {

// Where a value is. An offset names all but two kinds of value, which need their container's help.
struct Place {
  // The offset of the value's first byte, including any tags.
  uint64_t offset = 0;
  // For a row of a shaped array: the offset of its keys.
  uint64_t rowKeys = 0;
  // For a cell of a typed array: the array's tag.
  uint8_t cellTag = 0;

  bool isPlain() const { return rowKeys == 0 && cellTag == 0; }
};

// How a container's entries are stored.
enum class Arrangement : uint8_t {
  Plain,
  Rows,   // An array whose elements are shaped rows.
  Cells,  // An array of numbers in a byte string.
  Keyed,  // A map of values alone, one for each key of a list.
  Row,    // As `Keyed`, but `undefined` marks an absent key, and the last keys may have no value.
};

// A value as a reader sees it, once references, shapes, records and keywords are resolved.
// `argument` is the count of stored entries for any arrangement, and a `Float` keeps its width in
// `size`.
struct Value : Head {
  Arrangement arrangement = Arrangement::Plain;
  // A `Text` that is a keyword; `body` and `argument` then leave out its colon.
  bool keyword = false;
  uint8_t cellTag = 0;
  // The offset of the head, after any tags that were seen through.
  uint64_t head = 0;
  // The offset of a string's content, a container's first entry or a tag's content.
  uint64_t body = 0;
  // The offset after a scalar or a definite string, or after the reference to it. Otherwise 0.
  uint64_t end = 0;
  // For `Keyed` and `Row`. Valid until the resolver next enters an item.
  const KeyList* keys = nullptr;
  // For the `Rows` arrangement, the offset of the rows' keys.
  uint64_t rowKeys = 0;
};

}  // namespace cborseek
