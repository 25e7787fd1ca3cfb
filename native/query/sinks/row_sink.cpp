#include "query/sinks/row_sink.hpp"

#include "cbor/resolve/transcoder.hpp"

namespace cborseek {
namespace {

constexpr uint64_t kRoundOutput = uint64_t{1} << 20;
constexpr uint64_t kLongestRound = uint64_t{256} << 20;
// Only large records or references that expand make a chunk's rows outgrow this.
constexpr uint64_t kChunkOutput = uint64_t{4} << 20;
// What a row takes beside its bytes: its position and its end.
constexpr uint64_t kRowOverhead = 16;

void appendField(FieldReader& fields, Found found, Buffer& out) {
  if (found.spread) appendHead(out, Kind::Array, found.places.size());
  for (const Place place : found.places) transcode(fields.resolver(), place, out);
}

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

void appendRows(Rows& to, const Rows& from, uint64_t limit) {
  const size_t count = std::min<uint64_t>(from.size(), limit - to.size());
  if (count == 0) return;
  const uint64_t base = to.bytes.size();
  to.bytes.append(from.bytes.view().first(from.ends[count - 1]));
  for (size_t row = 0; row < count; ++row) {
    to.positions.push_back(from.positions[row]);
    to.ends.push_back(base + from.ends[row]);
    if (!from.times.empty()) to.times.push_back(from.times[row]);
  }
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

class RowSink::RowIntake final : public Intake {
 public:
  explicit RowIntake(RowSink& sink) : sink_(sink) {}
  bool take(Matches& matches) override { return sink_.take(matches); }

 private:
  RowSink& sink_;
};

std::unique_ptr<Sink::Intake> RowSink::intake() { return std::make_unique<RowIntake>(*this); }

bool RowSink::take(Matches& matches) {
  std::unique_lock lock(mutex_);
  // Filled in place, so that the rows before a failure are kept.
  Rows& rows = pieces_[matches.turn().number];
  lock.unlock();
  matches.forEach([&](uint64_t position, Place place) {
    appendRow(selection_, matches.fields(), place, rows.bytes);
    if (!selection_.timeFields.empty()) rows.times.push_back(timeOf(selection_, matches.fields()));
    rows.endRow(position);
    return rows.size() < left_ && rows.bytes.size() < kChunkOutput;
  });

  lock.lock();
  count_ += rows.size();
  output_ += rows.bytes.size() + kRowOverhead * rows.size();
  if (rows.size() == 0) pieces_.erase(matches.turn().number);
  scanned_ = std::max(scanned_, matches.turn().scanned);
  const bool longEnough = scanned_ - scannedBefore_ >= std::min(scannedBefore_, kLongestRound);
  return count_ < left_ && output_ < kRoundOutput && (count_ == 0 || !longEnough);
}

Rows RowSink::drain(size_t chunks) {
  Rows rows;
  for (const auto& [number, piece] : std::exchange(pieces_, {})) {
    if (number < chunks) appendRows(rows, piece, left_);
  }
  left_ -= rows.size();
  count_ = output_ = 0;
  scannedBefore_ = scanned_;
  return rows;
}

}  // namespace cborseek
