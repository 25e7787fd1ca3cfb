#pragma once

#include <optional>

#include "cbor/resolve/resolver.hpp"

namespace cborseek {

// Writes another producer's values again so that queries can enter them: with definite lengths, the
// last of equal keys, text for what was stored as bytes, and shared or embedded values in their
// place. docs/reference/import.md lists the changes. One for each top-level item.
class Rewriter {
 public:
  // The resolver has entered the item.
  explicit Rewriter(Resolver& resolver) : resolver_(resolver) {}

  // Returns the offset after the value.
  uint64_t write(Place place, Buffer& out);

 private:
  uint64_t writeArray(const Value& array, Buffer& out);
  uint64_t writeMap(const Value& map, Buffer& out);
  void writeKey(Key key, Buffer& out);
  uint64_t writeTagged(const Value& tag, Buffer& out);
  uint64_t writeShareable(const Value& tag, Buffer& out);
  uint64_t writeShared(const Value& tag, Buffer& out);
  // These two write nothing and return false if the content is not what the tag calls for.
  bool writeMeaning(uint64_t tag, ByteView content, Buffer& out);
  bool writePrefix(const Value& map, Buffer& out);

  Resolver& resolver_;
  // Whether a key has been a byte string, as Python 2 writes all text.
  bool bytesAreText_ = false;
  // The shareable values, by number. An entry is empty while its value is being written.
  std::vector<Buffer> shareable_;
};

}  // namespace cborseek
