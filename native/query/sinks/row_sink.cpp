#include "query/sinks/row_sink.hpp"

#include "cbor/resolve/transcoder.hpp"

namespace cborseek {
namespace {

void appendRow(const Selection& selection, FieldReader& fields, Place record, Buffer& out) {
  if (!selection.columns) {
    transcode(fields.resolver(), record, out);
    return;
  }
  // The head is as wide as all the columns would need, and is filled in last.
  const size_t start = out.size();
  const unsigned width = argumentWidth(selection.columns->size());
  appendHead(out, Kind::Map, 0, width);
  uint64_t count = 0;
  for (const Selection::Column& column : *selection.columns) {
    const Found found = fields.find(column.field);
    if (found.places.empty() && !selection.missingAsNull) continue;
    ++count;
    appendText(out, column.name);
    if (found.places.empty()) appendScalar(out, Scalar());
    else appendField(fields, found, out);
  }
  for (size_t at = start + width; count != 0; --at, count >>= 8)
    out.data()[at] |= static_cast<uint8_t>(count);
}

std::optional<Instant> timeOf(const Selection& selection, FieldReader& fields) {
  std::optional<Instant> time;
  const auto isTime = [&](const Scalar& value) {
    return (time = selection.times->instantOf(value)).has_value();
  };
  for (const size_t field : selection.timeFields) {
    if (fields.some(fields.find(field), isTime)) break;
  }
  return time;
}

}  // namespace

Rows pickRows(const Selection& selection, const Part& part, std::span<const uint64_t> positions) {
  Navigator navigator(part.snapshot, part.structuralTags);
  FieldReader fields(selection.fields, part.structuralTags);
  Rows rows;
  for (const uint64_t position : positions) {
    navigator.enter(part.item);
    std::optional<Place> place;
    if (part.array) place = navigator.element(navigator.open(*part.array), position);
    else if (const std::optional<uint64_t> item = navigator.item(position)) place = {*item};
    if (!place) throw Error(code::kFileChanged, "the file has lost records since they were sorted");
    if (!part.array) navigator.enter(place->offset);
    fields.look(navigator.resolver(), *place);
    appendRow(selection, fields, *place, rows.bytes);
    rows.endRow(part.first + position);
  }
  return rows;
}

void appendField(FieldReader& fields, Found found, Buffer& out) {
  if (found.spread) appendHead(out, Kind::Array, found.places.size());
  for (const Place place : found.places) transcode(fields.resolver(), place, out);
}

void RowSink::fill(Matches& matches, Rows& rows) {
  matches.forEach([&](uint64_t position, Place place) {
    appendRow(selection_, matches.fields(), place, rows.bytes);
    if (!selection_.timeFields.empty()) rows.times.push_back(timeOf(selection_, matches.fields()));
    rows.endRow(position);
    return rows.size() < rowsLeft() && rows.bytes.size() < kChunkOutput;
  });
}

}  // namespace cborseek
