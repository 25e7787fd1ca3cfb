#pragma once

#include "cbor/batch/vectors.hpp"
#include "cbor/value/time_rules.hpp"

namespace cborseek::arrow {

struct ColumnType {
  enum class Kind : uint8_t {
    Boolean,
    Signed,
    Unsigned,
    Float,
    Timestamp,
    Decimal,
    Text,
    Bytes,
    Json,
    List,
    Struct
  };

  std::string name;
  Kind kind;
  // The bytes of a number, or the digits of a decimal.
  unsigned width = 0;
  // The decimal places of a decimal or a timestamp.
  unsigned scale = 0;
  std::vector<ColumnType> children{};
};

// A value that its column could hold only by changing it, or a field that has no column.
struct Misfit {
  // Dotted. Empty for a record that is not a map.
  std::string path;
};

// The buffers of one column in Arrow's layout, as they grow.
class Column {
 public:
  // Both arguments must outlive the column.
  Column(const ColumnType& type, const TimeRules& times);

  uint64_t length() const { return length_; }
  uint64_t bytes() const;
  Column& child(size_t number) { return children_[number]; }

  // These throw `Misfit`, after which the column is of no use. `fields` opens values.
  void add(FieldReader& fields, Place place);
  void addNull();
  // Adds a field of each selected row.
  void add(Vectors& matches, size_t field);
  // Marks `count` values as present. Each child of a struct must have been given as many.
  void endRows(size_t count);
  // Empties the column, and keeps its memory.
  void clear();

  // Appends the column and its children, in the form that lib/query/columns/batch.ts reads.
  void write(Buffer& out) const;

 private:
  CBORSEEK_INLINE void mark(bool valid) {
    appendBit(validity_, length_++, valid);
    nulls_ += valid ? 0 : 1;
  }
  static CBORSEEK_INLINE void appendBit(Buffer& bits, uint64_t index, bool value) {
    if (index % 8 == 0) bits.push(0);
    bits.data()[index / 8] |= static_cast<uint8_t>(static_cast<unsigned>(value) << (index % 8));
  }
  bool isPlain(Cell cell) const;
  const Row* addRun(const Cell* cells, const Row* first, const Row* end);
  bool addScalar(const Scalar& value);
  bool addInteger(const Scalar& number);
  bool addFloat(const Scalar& number);
  bool addTime(const Scalar& value);
  bool addDecimal(const Scalar& number);
  void addMembers(FieldReader& fields, const Value& map);
  void endValue(uint64_t end);

  const ColumnType* type_;
  const TimeRules* times_;
  uint64_t length_ = 0;
  uint64_t nulls_ = 0;
  Buffer validity_;
  Buffer offsets_;
  Buffer values_;
  std::vector<Column> children_;
};

}  // namespace cborseek::arrow
