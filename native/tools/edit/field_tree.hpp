#pragma once

#include <unordered_map>

#include "cbor/resolve/resolver.hpp"

namespace cborseek {

// A value that stands alone, opened only as far as edits reach into it. Any number of edits then
// cost one pass over each container that they touch. It views the bytes that it is given.
class FieldTree {
 public:
  struct Entry;

  explicit FieldTree(ByteView bytes);

  // What a cursor takes it for. It has entries only if it is a plain array or map.
  const Value& open();
  // Call these only after `open`. A removed entry keeps its number.
  size_t size() const;
  FieldTree& operator[](size_t entry);
  // Adds those of the entries that answer to a key, in order of precedence.
  void findKey(Key wanted, std::vector<size_t>& found);
  void remove(size_t entry);
  void add(ByteView key, ByteView value);

  // All bytes that no edit has touched are kept.
  void write(Buffer& out) const;

 private:
  ByteView bytes_;
  std::optional<Value> value_;
  // Where its entries end.
  uint64_t end_ = 0;
  std::vector<Entry> entries_;
  // The normal forms of the keys, end to end.
  Buffer keys_;
  // By the hash of a key's name. Empty for a few entries, which are searched in turn.
  std::unordered_multimap<size_t, size_t> byName_;
};

struct FieldTree::Entry {
  ByteView key;
  // Within `keys_`.
  Span normalKey;
  FieldTree value;
  bool isRemoved = false;
};

}  // namespace cborseek
