// The structure of BLite's C-BSON: BSON's framing and type codes, with 16-bit ids for names.
#pragma once

#include <optional>

#include "base/error.hpp"
#include "storage/reader.hpp"

namespace cborseek::cbson {

// The stored type codes.
enum class Type : uint8_t {
  Double = 0x01,
  String = 0x02,
  Document = 0x03,
  Array = 0x04,
  Binary = 0x05,
  ObjectId = 0x07,
  Boolean = 0x08,
  Date = 0x09,
  Null = 0x0a,
  Int32 = 0x10,
  Int64 = 0x12,
  Decimal = 0x13,
};

// The size of the int32 that starts a document, an array, a string or a binary value.
inline constexpr uint64_t kSizeBytes = 4;
// A type and a key come before each value.
inline constexpr uint64_t kHeaderBytes = 3;

// A value that is known to fit in its parent. Its content has not been checked.
struct Element {
  Type type;
  // The id of its name. In an array it means nothing.
  uint16_t key;
  Span span;

  bool isContainer() const { return type == Type::Document || type == Type::Array; }
};

template <class T>
CBORSEEK_INLINE T read(Reader& in, uint64_t offset) {
  return load<T>(in.read(offset, sizeof(T)).data());
}

// The bytes of the value that starts at `offset`, by its own account.
uint64_t sizeOf(Reader& in, Type type, uint64_t offset);

// The top-level document at `offset`. Throws `ERR_TRUNCATED` if the data ends before it does.
Element rootAt(Reader& in, uint64_t offset);

// Throws if what should be the first document is plainly something else.
void refuseOtherFormats(Reader& in);

// The optional hint, at the start of a document, of where some of its fields are.
class OffsetTable {
 public:
  OffsetTable(Reader& in, Span document);

  uint64_t firstElement() const { return first_; }
  // Returns the offset of a field's header. A field that the table omits may still be present.
  std::optional<uint64_t> find(Reader& in, uint16_t id) const;
  uint64_t usedSlots(Reader& in) const;
  [[noreturn]] void failMismatch() const;

 private:
  uint64_t document_;
  uint64_t first_;
  uint16_t base_ = 0;
  uint8_t slots_ = 0;
};

// Walks the elements of a document or an array.
class Elements {
 public:
  Elements(Reader& in, const Element& container);

  const OffsetTable& table() const { return table_; }

  // Goes on from the element whose header is at `offset`.
  void seek(uint64_t offset);
  std::optional<Element> next();

 private:
  Reader& in_;
  OffsetTable table_;
  uint64_t at_;
  uint64_t terminator_;
};

}  // namespace cborseek::cbson
