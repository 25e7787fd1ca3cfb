#include "formats/cbson/names.hpp"

#include "cbor/wire/head.hpp"

namespace cborseek::cbson {

void Names::add(uint16_t id, std::string_view name, std::string lowerCased) {
  Buffer key;
  appendText(key, name);
  if (id >= keys_.size()) keys_.resize(size_t{id} + 1);
  keys_[id] = asText(key.view());
  ids_.emplace(std::move(lowerCased), id);
}

std::optional<uint16_t> Names::find(std::string_view lowerCased) const {
  const auto entry = ids_.find(lowerCased);
  return entry == ids_.end() ? std::nullopt : std::optional(entry->second);
}

void Names::failUnknown(const Element& field) {
  throw Error(code::kUnknownName, "id " + std::to_string(field.key) + " is not in the dictionary",
              field.span.begin - kHeaderBytes);
}

}  // namespace cborseek::cbson
