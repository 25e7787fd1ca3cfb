#include "formats/cbson/lookup.hpp"

namespace cborseek::cbson {
namespace {

struct PathWalk {
  std::optional<Element> from(const std::optional<Element>& value, size_t first) const {
    if (!value || first == path.size()) return value;
    return path.tryKeys(
        first,
        [&](std::string_view name, size_t next) {
          const std::optional<uint16_t> id = names.find(name);
          return id ? from(fieldOf(in, *value, *id), next) : std::nullopt;
        },
        [&](int64_t position, size_t next) {
          return from(arrays.element(in, *value, position), next);
        });
  }

  Reader& in;
  Arrays& arrays;
  const Names& names;
  const Path& path;
};

}  // namespace

std::optional<uint64_t> lengthOf(Reader& in, Arrays& arrays, const Element& value) {
  // Besides its length, one has a terminator and the other a subtype.
  if (value.type == Type::String || value.type == Type::Binary)
    return value.span.size() - kSizeBytes - 1;
  if (value.type == Type::Array) return arrays.length(in, value);
  return value.isContainer() ? std::optional(countOf(in, value)) : std::nullopt;
}

uint64_t countOf(Reader& in, const Element& container) {
  uint64_t count = 0;
  for (Elements elements(in, container); elements.next();) ++count;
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

std::optional<Element> follow(Reader& in, Arrays& arrays, const Names& names, const Element& from,
                              const Path& path) {
  return PathWalk{in, arrays, names, path}.from(from, 0);
}

}  // namespace cborseek::cbson
