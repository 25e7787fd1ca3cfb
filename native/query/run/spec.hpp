#pragma once

#include <algorithm>

#include "cbor/value/fields.hpp"

namespace cborseek {

// A value within a request, as lib/query/request.ts writes it. The facade has checked all but the
// paths. A view of the request's bytes.
class Spec {
 public:
  // The whole request. `resolver` must outlive all its values.
  explicit Spec(Resolver& resolver) : resolver_(&resolver), place_(Place()) {}

  // An entry of a map, which may be absent.
  Spec operator[](std::string_view key) const;
  // Whether it is there, and neither `null` nor `undefined`.
  explicit operator bool() const;
  // The elements of an array, or none if it is absent.
  std::vector<Spec> list() const;

  // An absent value is null, and so 0, false or empty. Valid until the next call.
  Scalar scalar() const;
  uint64_t integer() const { return scalar().magnitude; }
  bool flag() const { return integer() != 0; }
  double number() const { return scalar().toDouble(); }
  std::string text() const { return std::string(asText(scalar().bytes)); }
  std::vector<std::string> texts() const;
  // As `FieldReader::appendNormal` writes it.
  Buffer normalForm() const;

  // The value of an enum, whose names are listed in its order.
  template <class Enum>
  Enum named(std::initializer_list<std::string_view> names) const {
    const auto* found = std::ranges::find(names, text());
    if (found == names.end()) throw std::logic_error("a request has the unknown name " + text());
    return static_cast<Enum>(found - names.begin());
  }

 private:
  Spec(Resolver& resolver, std::optional<Place> place) : resolver_(&resolver), place_(place) {}

  Resolver* resolver_;
  std::optional<Place> place_;
};

}  // namespace cborseek
