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
    if (!found.places.empty()) appendField(fields, found, row.add(column.name));
    else if (projection.missingAsNull) appendScalar(row.add(column.name), Scalar());
  }
}

}  // namespace

void appendField(FieldReader& fields, Found found, Buffer& out) {
  constexpr uint64_t kShortValue = 1024;
  if (found.spread) appendHead(out, Kind::Array, found.places.size());
  Resolver& resolver = fields.resolver();
  for (const Place place : found.places) {
    const uint64_t end = place.isPlain() ? skipScalar(resolver.reader(), place.offset) : 0;
    if (end != 0 && end - place.offset <= std::min(kShortValue, resolver.limits().maxItemBytes))
      out.append(resolver.reader().read(place.offset, end - place.offset));
    else transcode(resolver, place, out);
  }
}

void appendRow(const Projection& projection, Vectors& matches, Row row, Rows& rows) {
  if (projection.columns) appendColumns(projection, matches.open(row), rows.bytes);
  else appendRecord(matches.batch(), row, rows.bytes);
  rows.endRow(matches.batch()[row].position);
}

class RowSink::RowIntake final : public PieceIntake {
 public:
  explicit RowIntake(RowSink& sink) : PieceIntake(sink), sink_(sink) {}

  std::optional<Row> take(Vectors& matches) override {
    for (const Row row : matches.rows()) {
      if (!sink_.timeFields_.empty()) appendTime(matches, row, piece().bytes);
      appendRow(sink_.projection_, matches, row, piece());
      if (isFull()) return row;
    }
    return {};
  }

 private:
  void appendTime(Vectors& matches, Row row, Buffer& out) const {
    std::optional<Instant> time;
    for (const size_t field : sink_.timeFields_) {
      matches.forEachValue(field, row, [&](const Scalar& value) {
        if (!time) time = sink_.times_->instantOf(value);
      });
      if (time) break;
    }
    store(out.extend(sizeof(double)), time ? static_cast<double>(time->seconds) : double{NAN});
    store(out.extend(sizeof(double)), time ? static_cast<double>(time->nanos) : 0);
  }

  const RowSink& sink_;
};

RowSink::RowSink(Projection projection, uint64_t limit, const Timing& timing)
    : OrderedSink(limit, uint64_t{2} << 20),
      projection_(std::move(projection)),
      times_(timing.rules) {
  for (const std::string& path : timing.paths) timeFields_.push_back(projection_.fields.add(path));
}

std::unique_ptr<Sink::Intake> RowSink::intake() { return std::make_unique<RowIntake>(*this); }

}  // namespace cborseek
