#include "cbor/batch/vectors.hpp"

namespace cborseek {

void Vectors::fill() {
  using Kind = FieldReader::Answer::Kind;
  const size_t count = fields_.size();
  if (count == 0 || rows().empty()) return;
  cells_.resize(count * kBatchRows);
  const ByteView window = batch_.window().bytes;
  const uint64_t origin = batch_.window().begin;

  for (const Row row : rows()) {
    const Batch::Record& record = batch_[row];
    const FieldReader::Study* study =
        record.fit != nullptr ? reader_.studyOf(record.offset, batch_.layouts(), *record.fit)
                              : nullptr;
    if (study == nullptr || !study->isSettled) [[unlikely]] {
      fillBySearch(row);
      continue;
    }
    const size_t start = record.offset - origin;
    Cell* cell = &cells_[row];
    for (const FieldReader::Answer answer : std::span(study->answers.data(), count)) {
      *cell = answer.kind == Kind::Found
                  ? Cell::of(window, start + record.fit->offsetOf(answer.spot))
                  : Cell();
      cell += kBatchRows;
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
