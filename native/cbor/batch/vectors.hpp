#pragma once

#include "cbor/batch/batch.hpp"
#include "cbor/batch/coding.hpp"
#include "cbor/batch/role_cells.hpp"
#include "cbor/value/fields.hpp"

namespace cborseek {

// A vector of cells for each field of a set, with a cell for each selected row of a batch.
class Vectors {
 public:
  // Both arguments must outlive the vectors.
  Vectors(Batch& batch, const FieldSet& fields)
      : batch_(batch), fields_(fields), reader_(fields, batch.home.structuralTags) {}

  Batch& batch() const { return batch_; }
  const Selection& rows() const { return batch_.selection; }
  const FieldSet& fields() const { return fields_; }

  // Fills the cells of the selected rows. It throws nothing for a bad record, whose cells are
  // `Other`, so that only a reader who needs them meets the error. No other cell of `$time` or
  // `$level` is `Other`.
  void fill();

  // Returns a field's cells, indexed by row.
  const Cell* operator[](size_t field) const { return &cells_[field * kBatchRows]; }

  // Returns a field's codes, indexed by row. Valid only if the field's `codingOf` has an id.
  const ValueCode* codesOf(size_t field) const { return &codes_[field * kBatchRows]; }
  Coding codingOf(size_t field) const {
    return batch_.stored() != nullptr ? codings_[field] : Coding{.window = batch_.window().bytes};
  }
  // Where one test keeps its verdict on each code.
  CodeMemo<uint8_t>& verdictsOf(const void* test) { return verdicts_[test]; }

  // For `StoredRecords`: `write(cells, codes)` fills a field's selected rows.
  template <class Write>
  void fillStored(size_t field, const Coding& coding, Write write) {
    codings_[field] = coding;
    write(&cells_[field * kBatchRows], &codes_[field * kBatchRows]);
  }
  // Converts the filled cells of a stored field into the cells of a role. `isSole` says whether a
  // record that lacks the field has no other field to try.
  void deriveRole(size_t field, RoleHint hint, bool isSole);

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

  template <class Use>
  void withMeaning(size_t field, Use use);
  void fillRole(size_t field, std::span<const Located> located);
  void fillBySearch(Row row, Span fields);

  Batch& batch_;
  const FieldSet& fields_;
  FieldReader reader_;
  std::vector<Cell> cells_;
  std::unique_ptr<RoleCells> roles_;

  std::vector<ValueCode> codes_;
  std::vector<Coding> codings_;
  std::vector<CodeMemo<Cell>> meanings_;
  std::map<const void*, CodeMemo<uint8_t>> verdicts_;
};

}  // namespace cborseek
