#pragma once

#include "cbor/batch/batch.hpp"
#include "cbor/batch/role_cells.hpp"
#include "cbor/value/fields.hpp"

namespace cborseek {

// A vector of cells for each field of a set, with a cell for each selected row of a batch.
class Vectors {
 public:
  // Both must outlive it.
  Vectors(Batch& batch, const FieldSet& fields)
      : batch_(batch), fields_(fields), reader_(fields, batch.home.structuralTags) {}

  Batch& batch() const { return batch_; }
  const Selection& rows() const { return batch_.selection; }
  const FieldSet& fields() const { return fields_; }

  // Fills the cells of the selected rows. It throws nothing for a bad record, whose cells are
  // `Other`, so that only a reader who needs them meets the error. No other cell of `$time` or
  // `$level` is `Other`.
  void fill();

  // By row.
  const Cell* operator[](size_t field) const { return &cells_[field * kBatchRows]; }

  // The general reader, at one record. Valid until the next call.
  CBORSEEK_INLINE FieldReader& open(Row row) {
    const Place place = batch_.enter(row);
    if (const Layouts::Fit* fit = batch_[row].fit)
      reader_.adopt(batch_.resolver(), place.offset, batch_.layouts(), *fit);
    else reader_.look(batch_.resolver(), place);
    return reader_;
  }

  // Calls `visit(Scalar)` for each value of a field in one row. An array stands for its elements.
  template <class Visit>
  CBORSEEK_INLINE void forEachValue(size_t field, Row row, Visit visit) {
    const Cell cell = (*this)[field][row];
    if (cell.type == Cell::Type::Other) {
      FieldReader& reader = open(row);
      reader.forEach(reader.find(field), visit);
    } else if (cell.type != Cell::Type::Missing) {
      cell.withScalar(visit);
    }
  }

 private:
  // A row whose layout says where all the fields are.
  struct Located {
    const FieldReader::Answer* answers;
    const uint16_t* starts;
    size_t offset;
    Row row;
  };

  void fillRole(size_t field, Role role, std::span<const Located> located);
  void fillBySearch(Row row, Span fields);

  Batch& batch_;
  const FieldSet& fields_;
  FieldReader reader_;
  std::vector<Cell> cells_;
  std::unique_ptr<RoleCells> roles_;
};

}  // namespace cborseek
