#include "formats/cbson/lookup.hpp"

namespace cborseek::cbson {
namespace {

struct PathWalk {
  std::optional<Element> from(const std::optional<Element>& value, size_t first) const {
    if (!value || first == path.size()) return value;
    if (value->type == Type::Array) {
      const std::optional<int64_t> position = path.number(first);
      return position ? from(elementOf(in, *value, *position), first + 1) : std::nullopt;
    }
    for (size_t last = path.dotted() ? path.size() : first + 1; last > first; --last) {
      const std::optional<uint16_t> id = names.find(path.name(first, last));
      if (!id) continue;
      if (const std::optional<Element> found = from(fieldOf(in, *value, *id), last)) return found;
    }
    return {};
  }

  Reader& in;
  const Names& names;
  const Path& path;
};

}  // namespace

std::optional<uint64_t> lengthOf(Reader& in, const Element& value) {
  // Besides its length, one has a terminator and the other a subtype.
  if (value.type == Type::String || value.type == Type::Binary)
    return value.span.size() - kSizeBytes - 1;
  if (!value.isContainer()) return {};
  uint64_t count = 0;
  for (Elements elements(in, value); elements.next();) ++count;
  return count;
}

std::optional<Element> fieldOf(Reader& in, const Element& document, uint16_t id) {
  if (document.type != Type::Document) return {};
  Elements fields(in, document);
  if (const std::optional<uint64_t> hint = fields.table().find(in, id)) {
    fields.seek(*hint);
    const std::optional<Element> field = fields.next();
    if (!field || field->key != id) fields.table().failMismatch();
    return field;
  }
  while (const std::optional<Element> field = fields.next()) {
    if (field->key == id) return field;
  }
  return {};
}

std::optional<Element> elementOf(Reader& in, const Element& array, int64_t position) {
  if (array.type != Type::Array) return {};
  if (position < 0) position += static_cast<int64_t>(*lengthOf(in, array));
  if (position < 0) return {};
  Elements elements(in, array);
  std::optional<Element> element = elements.next();
  for (; element && position > 0; --position) element = elements.next();
  return element;
}

std::optional<Element> follow(Reader& in, const Names& names, const Element& from,
                              const Path& path) {
  return PathWalk{in, names, path}.from(from, 0);
}

}  // namespace cborseek::cbson
