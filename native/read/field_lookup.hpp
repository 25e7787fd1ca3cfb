#pragma once

#include "cbor/value/fields.hpp"
#include "cbor/value/path.hpp"
#include "read/navigator.hpp"

namespace cborseek {

// Looks up one path in many records. If a record has a known layout, the layout locates the value.
class FieldLookup {
 public:
  // Throws for a bad path.
  explicit FieldLookup(std::string_view path);
  FieldLookup(const FieldLookup&) = delete;
  FieldLookup& operator=(const FieldLookup&) = delete;
  ~FieldLookup() = default;

  // Moves `place` from a record to the value that `follow` would find, and returns whether there is
  // one. The navigator must have entered the record's item.
  bool enter(Navigator& navigator, Place& place);

 private:
  friend class FieldLookups;

  std::string text_;
  Path path_;
  // Empty if the path is too long for a `FieldSet`.
  FieldSet fields_;
  FieldReader reader_;
};

// Caches the look-ups of the last few paths.
class FieldLookups {
 public:
  // Valid until the next call.
  FieldLookup& operator[](std::string_view path);

 private:
  std::vector<std::unique_ptr<FieldLookup>> lookups_;
};

}  // namespace cborseek
