#pragma once

#include <vector>

#include "cbor/resolve/resolver.hpp"
#include "formats/print/highlight.hpp"

namespace cborseek::print {

// Writes values as compact JSON. docs/reference/printing.md gives the form of those that JSON
// lacks.
class JsonWriter {
 public:
  JsonWriter(Buffer& out, InvalidText& invalidText) : out_(out), invalidText_(invalidText) {}

  // Returns the offset after the value. Linear in the value's size, with its references expanded.
  uint64_t write(Resolver& resolver, const Value& value);

  // Its matches in text values are marked.
  const Pattern* highlight = nullptr;

 private:
  class Names;

  // A key of an object that is being written.
  struct Name {
    uint64_t hash;
    Key::Type type;
    // Where it is in the output.
    Span text;
  };

  uint64_t value(Resolver& resolver, const Value& value);
  uint64_t uncommon(Resolver& resolver, const Value& value);
  uint64_t array(Resolver& resolver, const Value& array);
  uint64_t object(Resolver& resolver, const Value& map);
  uint64_t tagged(Resolver& resolver, const Value& tag);
  std::optional<uint64_t> builtIn(Resolver& resolver, const Value& tag, const Value& content);
  void text(ByteView bytes, uint64_t offset);
  void name(Resolver& resolver, Key key, uint64_t offset);

  Buffer& out_;
  InvalidText& invalidText_;
  // Those of the objects that are open, the innermost last.
  std::vector<Name> names_;
};

}  // namespace cborseek::print
