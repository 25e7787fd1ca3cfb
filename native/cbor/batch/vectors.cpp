#include "cbor/batch/vectors.hpp"

namespace cborseek {

void Vectors::fill() {
  using Kind = FieldReader::Answer::Kind;
  const size_t count = fields_.size();
  if (count == 0 || rows().empty()) return;
  cells_.resize(count * kBatchRows);
  const ByteView window = batch_.window().bytes;

  // The rows whose layouts say where all the fields are.
  struct Located {
    const FieldReader::Answer* answers;
    const uint16_t* starts;
    size_t offset;
    Row row;
  };
  std::array<Located, kBatchRows> located;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  size_t known = 0;
  for (const Row row : rows()) {
    const Batch::Record& record = batch_[row];
    const FieldReader::Study* study =
        record.fit != nullptr ? reader_.studyOf(record.offset, batch_.layouts(), *record.fit)
                              : nullptr;
    if (study == nullptr || !study->isSettled) fillBySearch(row);
    else
      located[known++] = {study->answers.data(), record.fit->starts,
                          record.offset - batch_.window().begin, row};
  }

  // A field at a time, since its values are mostly of one type.
  for (size_t field = 0; field < count; ++field) {
    Cell* cells = &cells_[field * kBatchRows];
    for (const auto& [answers, starts, offset, row] : std::span(located).first(known)) {
      const auto [kind, spot] = answers[field];
      cells[row] = kind == Kind::Found
                       ? Cell::of(window, offset + starts[spot.step] + spot.distance)
                       : Cell();
    }
  }
}

void Vectors::fillBySearch(Row row) {
  const Window& window = batch_.window();
  const auto cellOf = [&](Found found) {
    if (found.places.empty()) return Cell();
    if (found.spread || !found.places[0].isPlain()) return Cell{Cell::Type::Other};
    return Cell::of(window.bytes, found.places[0].offset - window.begin);
  };
  size_t field = 0;
  try {
    for (FieldReader& reader = open(row); field < fields_.size(); ++field)
      cells_[field * kBatchRows + row] = cellOf(reader.find(field));
  } catch (const Error&) {
    for (; field < fields_.size(); ++field) cells_[field * kBatchRows + row] = {Cell::Type::Other};
  }
}

}  // namespace cborseek
