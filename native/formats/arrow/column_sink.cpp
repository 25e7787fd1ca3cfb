#include "formats/arrow/column_sink.hpp"

namespace cborseek::arrow {
namespace {

void addRecord(Column& batch, FieldReader& fields, Place record) {
  if (fields.open(record).kind != Kind::Map) throw Misfit();
  batch.add(fields, record);
}

void addSelected(Column& batch, std::span<const Selection::Column> columns, FieldReader& fields) {
  size_t number = 0;
  for (const auto& [name, field] : columns) {
    Column& column = batch.child(number++);
    const Found found = fields.find(field);
    if (const uint8_t* stored = fields.storedBytes(found);
        stored != nullptr && column.addStored(stored))
      continue;
    try {
      if (found.places.empty()) column.addNull();
      else
        withField(fields, found,
                  [&](FieldReader& within, Place place) { column.add(within, place); });
    } catch (Misfit& misfit) {
      misfit.path = name + (misfit.path.empty() ? "" : ".") + misfit.path;
      throw;
    }
  }
  batch.endRow();
}

// `addAll` keeps `position` at the record that it is adding.
template <class AddAll>
void appendBatch(const ColumnType& row, const TimeRules& times, Rows& rows, AddAll addAll) {
  Column batch(row, times);
  uint64_t position = 0;
  try {
    addAll(batch, position);
    if (batch.length() == 0) return;
    batch.write(rows.bytes);
  } catch (const Misfit& misfit) {
    rows.bytes.appendLittle(0, sizeof(uint64_t));
    rows.bytes.append(misfit.path);
  }
  rows.endRow(position);
}

}  // namespace

void ColumnSink::fill(Matches& matches, Rows& rows) {
  constexpr uint64_t kRowsPerWeighing = 32;
  appendBatch(row_, *selection_.times, rows, [&](Column& batch, uint64_t& position) {
    matches.forEach([&](uint64_t at, Place record) {
      position = at;
      if (selection_.columns) addSelected(batch, *selection_.columns, matches.fields());
      else addRecord(batch, matches.fields(), record);
      return batch.length() % kRowsPerWeighing != 0 || batch.bytes() < kChunkOutput;
    });
  });
}

Rows ColumnSink::convert(ByteView rows, std::span<const double> positions) const {
  BytesResolver resolver(rows, {.maxDepth = kDepthCeiling});
  const FieldSet none;
  FieldReader fields(none);
  Rows converted;
  appendBatch(row_, *selection_.times, converted, [&](Column& batch, uint64_t& position) {
    uint64_t offset = 0;
    for (const double at : positions) {
      position = static_cast<uint64_t>(at);
      const Place row{offset};
      resolver->enter(offset);
      offset = fields.read(*resolver, row);
      addRecord(batch, fields, row);
    }
  });
  return converted;
}

}  // namespace cborseek::arrow
