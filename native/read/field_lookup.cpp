#include "read/field_lookup.hpp"

#include "read/follow.hpp"

namespace cborseek {
namespace {

FieldSet fieldSetOf(std::string_view text, const Path& path) {
  FieldSet fields;
  if (path.size() <= FieldSet::kMaxSegments) fields.add(text);
  return fields;
}

}  // namespace

FieldLookup::FieldLookup(std::string_view path)
    : text_(path), path_(path), fields_(fieldSetOf(path, path_)), reader_(fields_) {}

bool FieldLookup::enter(Navigator& navigator, Place& place) {
  if (fields_.size() != 0 && place.isPlain()) {
    for (const Layouts::Fit& fit : navigator.fit(place.offset, 1)) {
      navigator.passed({place.offset, place.offset + fit.size});
      reader_.adopt(navigator.resolver(), place.offset, navigator.layouts(), fit);
      if (!reader_.isSettled(0)) break;
      const Found found = reader_.find(0);
      if (found.places.empty()) return false;
      place.offset = found.places[0].offset;
      return true;
    }
  }
  const std::optional<Place> found = follow(navigator, place, path_);
  place = found.value_or(place);
  return found.has_value();
}

FieldLookup& FieldLookups::operator[](std::string_view path) {
  constexpr size_t kKept = 32;
  for (const std::unique_ptr<FieldLookup>& lookup : lookups_) {
    if (lookup->text_ == path) return *lookup;
  }
  if (lookups_.size() == kKept) lookups_.pop_back();
  return *lookups_.emplace_back(std::make_unique<FieldLookup>(path));
}

}  // namespace cborseek
