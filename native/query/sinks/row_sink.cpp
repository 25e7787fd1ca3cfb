#include "query/sinks/row_sink.hpp"

#include <cmath>

#include "cbor/resolve/transcoder.hpp"

namespace cborseek {
namespace {

void appendRecord(Batch& batch, Row row, Buffer& out) {
  const Layouts::Fit* fit = batch[row].fit;
  const bool standsAlone =
      fit != nullptr && !fit->mayHaveTags && fit->size <= batch.resolver().limits().maxItemBytes;
  if (standsAlone) out.append(batch.bytesOf(row));
  else transcode(batch.resolver(), batch.enter(row), out);
}

void appendColumns(const Projection& projection, FieldReader& fields, Buffer& out) {
  OpenMap row(out, projection.columns->size());
  for (const Projection::Column& column : *projection.columns) {
    const Found found = fields.find(column.field);
    if (!found.isAbsent()) appendField(fields, found, row.add(column.name));
    else if (projection.missingAsNull) appendScalar(row.add(column.name), Scalar());
  }
}

void appendRemainder(const Projection& projection, Vectors& matches, Row row, Buffer& out) {
  FieldReader& fields = matches.open(row);
  std::vector<uint64_t> offsets;
  for (const size_t field : projection.omitted) {
    for (const Place place : fields.find(field).places) offsets.push_back(place.offset);
  }
  std::ranges::sort(offsets);
  appendWithout(fields.resolver(), matches.batch().enter(row), offsets, out);
}

}  // namespace

void appendRow(const Projection& projection, Vectors& matches, Row row, Rows& rows) {
  if (projection.columns) appendColumns(projection, matches.open(row), rows.bytes);
  else if (!projection.omitted.empty()) appendRemainder(projection, matches, row, rows.bytes);
  else appendRecord(matches.batch(), row, rows.bytes);
  rows.endRow(matches.batch()[row].position);
}

class RowSink::RowIntake final : public PieceIntake {
 public:
  explicit RowIntake(RowSink& sink) : PieceIntake(sink), sink_(sink) {}

  std::optional<Row> take(Vectors& matches) override {
    for (const Row row : matches.rows()) {
      if (sink_.timeField_) appendTime(matches, *sink_.timeField_, row, piece().bytes);
      appendRow(sink_.projection_, matches, row, piece());
      if (isFull()) return row;
    }
    return {};
  }

 private:
  static void appendTime(Vectors& matches, size_t field, Row row, Buffer& out) {
    std::optional<Instant> time;
    matches.forEachValue(field, row, [&](const Scalar& value) {
      if (!time) time = matches.fields().rules().times.instantOf(value);
    });
    const double nanos = time ? time->nanos : matches.batch().isEmptyMap(row) ? double{NAN} : 0;
    store(out.extend(sizeof(double)), time ? static_cast<double>(time->seconds) : double{NAN});
    store(out.extend(sizeof(double)), nanos);
  }

  const RowSink& sink_;
};

RowSink::RowSink(Projection projection, uint64_t limit, const std::string& timePath)
    : OrderedSink(limit, uint64_t{2} << 20), projection_(std::move(projection)) {
  if (!timePath.empty()) timeField_ = projection_.fields.add(timePath);
}

std::unique_ptr<Sink::Intake> RowSink::intake() { return std::make_unique<RowIntake>(*this); }

}  // namespace cborseek
