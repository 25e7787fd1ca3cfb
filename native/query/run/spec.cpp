#include "query/run/spec.hpp"

namespace cborseek {

Spec Spec::operator[](std::string_view key) const {
  if (!*this) return {*resolver_, std::nullopt};
  const Value map = resolver_->resolve(*place_);
  for (Children entries(*resolver_, map); entries.next(); entries.skipValue()) {
    if (entries.key().name() == key) return {*resolver_, entries.value()};
  }
  return {*resolver_, std::nullopt};
}

Spec::operator bool() const {
  if (!place_) return false;
  const Value value = resolver_->resolve(*place_);
  return value.kind != Kind::Simple || value.argument < simple::kNull;
}

std::vector<Spec> Spec::list() const {
  std::vector<Spec> elements;
  if (!*this) return elements;
  const Value array = resolver_->resolve(*place_);
  for (Children entries(*resolver_, array); entries.next(); entries.skipValue())
    elements.push_back({*resolver_, entries.value()});
  return elements;
}

Scalar Spec::scalar() const {
  return place_ ? readScalar(*resolver_, resolver_->resolve(*place_)) : Scalar();
}

std::vector<std::string> Spec::texts() const {
  std::vector<std::string> texts;
  for (const Spec& element : list()) texts.push_back(element.text());
  return texts;
}

Buffer Spec::normalForm() const {
  const FieldSet none;
  FieldReader reader(none);
  reader.look(*resolver_, place_.value_or(Place()));
  Buffer normal;
  reader.appendNormal(place_.value_or(Place()), normal);
  return normal;
}

}  // namespace cborseek
