#include "query/sinks/rows.hpp"

#include <map>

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

// The rows of one chunk.
struct Piece {
  RowRound outcome;
  // If the chunk was left unfinished, the boundary at which it was.
  std::optional<uint64_t> stoppedAt;
};

Piece readChunk(ScanThread& thread, const Selection& selection, uint64_t limit, bool reverse) {
  Piece piece;
  Rows& rows = piece.outcome.rows;
  const auto take = [&](uint64_t position, Place place) {
    appendRow(selection, thread.fields(), place, rows.bytes);
    rows.endRow(position);
    if (rows.size() < limit && rows.bytes.size() < kChunkOutput) return true;
    piece.stoppedAt = reverse ? position : position + 1;
    return false;
  };

  try {
    if (!reverse) {
      thread.forEachMatch(take);
      return piece;
    }
    std::vector<std::pair<uint64_t, Place>> matches;
    thread.forEachMatch([&](uint64_t position, Place place) {
      matches.emplace_back(position, place);
      return true;
    });
    for (; !matches.empty(); matches.pop_back()) {
      const auto [position, place] = matches.back();
      thread.revisit(position, place);
      if (!take(position, place)) break;
    }
  } catch (const Error&) {
    piece.outcome.failure = thread.locatedError();
  }
  return piece;
}

void appendRows(Rows& to, const Rows& from, uint64_t limit) {
  const size_t count = std::min<uint64_t>(from.size(), limit - to.size());
  if (count == 0) return;
  const uint64_t base = to.bytes.size();
  to.bytes.append(from.bytes.view().first(from.ends[count - 1]));
  for (size_t row = 0; row < count; ++row) {
    to.positions.push_back(from.positions[row]);
    to.ends.push_back(base + from.ends[row]);
  }
}

}  // namespace

RowRound collectRows(Scan& scan, const Selection& selection, uint64_t limit, Progress& progress) {
  std::mutex mutex;
  std::map<size_t, Piece> pieces;
  uint64_t count = 0;
  uint64_t output = 0;
  const uint64_t longEnough = scan.bytes() + std::min(scan.bytes(), kLongestRound);

  RowRound round;
  try {
    scan.run(selection.fields, progress, [&](ScanThread& thread) {
      while (thread.next()) {
        Piece piece = readChunk(thread, selection, limit, scan.reverse());
        const Rows& rows = piece.outcome.rows;
        const std::scoped_lock lock(mutex);
        count += rows.size();
        output += rows.bytes.size() + kRowOverhead * rows.size();
        if (piece.outcome.failure || piece.stoppedAt || count >= limit || output >= kRoundOutput ||
            (count != 0 && scan.bytes() >= longEnough)) {
          scan.pause();
        }
        pieces.emplace(thread.number(), std::move(piece));
      }
    });
  } catch (const Error& error) {
    // Rows that were read from a file that has changed cannot be trusted.
    if (error.code == code::kFileChanged) throw;
    round.failure = std::current_exception();
  }

  for (const auto& [number, piece] : pieces) {
    appendRows(round.rows, piece.outcome.rows, limit);
    if (!piece.outcome.failure && !piece.stoppedAt) continue;
    round.failure = piece.outcome.failure;
    if (piece.stoppedAt) scan.resumeAt(*piece.stoppedAt);
    break;
  }
  // What lies past the limit was read only because threads run ahead.
  if (round.rows.size() == limit) round.failure = nullptr;
  return round;
}

}  // namespace cborseek
