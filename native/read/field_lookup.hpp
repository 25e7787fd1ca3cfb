#pragma once

#include "cbor/value/fields.hpp"
#include "cbor/value/path.hpp"
#include "read/navigator.hpp"

namespace cborseek {

// Follows one path in record after record. Where a record has a known layout, that says where the
// path ends.
class FieldLookup {
 public:
  // Throws for a bad path.
  explicit FieldLookup(std::string_view path);
  FieldLookup(const FieldLookup&) = delete;
  FieldLookup& operator=(const FieldLookup&) = delete;
  ~FieldLookup() = default;

  // Moves `place` from a record to what `follow` would find in it, and returns whether that is
  // anything. The navigator has entered the record's item.
  bool enter(Navigator& navigator, Place& place);

 private:
  friend class FieldLookups;

  std::string text_;
  Path path_;
  // Empty for a path that is too long for it.
  FieldSet fields_;
  FieldReader reader_;
};

// The look-ups of the last few paths.
class FieldLookups {
 public:
  // Valid until the next call.
  FieldLookup& operator[](std::string_view path);

 private:
  std::vector<std::unique_ptr<FieldLookup>> lookups_;
};

}  // namespace cborseek
