#pragma once

#include "cbor/resolve/resolver.hpp"
#include "cbor/value/path.hpp"

namespace cborseek {

// Sets, unsets and renames the fields of a record. All other values keep their bytes.
class FieldEditor {
 public:
  // `value` is one item that stands alone.
  void set(std::string_view path, ByteView value);
  void unset(std::string_view path);
  void rename(std::string_view from, std::string_view to);

  // `record` stands alone. Throws `ERR_WRONG_TYPE` if a field cannot be made where it should be.
  void apply(Buffer& record);

 private:
  struct Edit {
    std::optional<Path> from;
    std::optional<Path> to;
    // What goes `to`, unless it comes `from` the record.
    Buffer value;
  };

  std::vector<Edit> edits_;
  Buffer edited_;
};

}  // namespace cborseek
