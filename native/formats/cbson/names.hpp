#pragma once

#include <map>
#include <vector>

#include "formats/cbson/elements.hpp"

namespace cborseek::cbson {

// The core's copy of a `FieldDictionary`, which gives out the ids and knows the rules of case.
class Names {
 public:
  void add(uint16_t id, std::string_view name, std::string lowerCased);

  // A field's name as a CBOR text string. Throws `ERR_UNKNOWN_NAME`.
  ByteView keyOf(const Element& field) const {
    if (field.key >= keys_.size() || keys_[field.key].empty()) [[unlikely]]
      failUnknown(field);
    return asBytes(keys_[field.key]);
  }

  std::optional<uint16_t> find(std::string_view lowerCased) const;

  // Every id is less than this.
  size_t idLimit() const { return keys_.size(); }

 private:
  [[noreturn]] static void failUnknown(const Element& field);

  std::vector<std::string> keys_;
  std::map<std::string, uint16_t, std::less<>> ids_;
};

}  // namespace cborseek::cbson
