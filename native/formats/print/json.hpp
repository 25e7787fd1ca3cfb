#pragma once

#include <cmath>
#include <vector>

#include "cbor/value/printed.hpp"
#include "formats/print/highlight.hpp"
#include "formats/print/stencil.hpp"

namespace cborseek::print {

// Appends a finite number, a boolean or null, and returns whether the cell was one of those.
CBORSEEK_INLINE bool appendJsonScalar(Buffer& out, Cell cell) {
  if (cell.type == Cell::Type::Integer)
    appendInteger(out, cell.integer() < 0 ? ~cell.bits : cell.bits, cell.integer() < 0);
  else if (cell.type == Cell::Type::Float && std::isfinite(cell.real()))
    appendFloat(out, cell.real());
  else if (cell.type == Cell::Type::Boolean) out.append(cell.bits != 0 ? "true" : "false");
  else if (cell.type == Cell::Type::Null) out.append("null");
  else return false;
  return true;
}

// Writes values as compact JSON. docs/reference/printing.md gives the form of those that JSON
// lacks.
class JsonWriter {
 public:
  JsonWriter(Buffer& out, InvalidText& invalidText) : out_(out), invalidText_(invalidText) {}

  // Returns the offset after the value. Linear in the value's size, with its references expanded.
  uint64_t write(Resolver& resolver, const Value& value);
  // As `write`, for a record whose layout shows all its maps. It adds the values of those to
  // `marks`.
  uint64_t writeMarking(Resolver& resolver, const Value& record, std::vector<Stencil::Mark>& marks);
  void fill(const Stencil& stencil, Batch& batch, Row row);

  // If set, this pattern's matches in text values are highlighted.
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
  uint64_t object(Resolver& resolver, const Value& map,
                  std::vector<Stencil::Mark>* marks = nullptr);
  uint64_t tagged(Resolver& resolver, const Value& tag);
  std::optional<uint64_t> builtIn(Resolver& resolver, const Value& tag, const Value& content);
  void text(ByteView bytes, uint64_t offset);
  void name(Resolver& resolver, Key key, uint64_t offset);

  Buffer& out_;
  InvalidText& invalidText_;
  // The keys of the open objects, innermost last.
  std::vector<Name> names_;
};

}  // namespace cborseek::print
