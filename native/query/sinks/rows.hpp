#pragma once

#include "query/scan.hpp"

namespace cborseek {

// What a query makes of each match.
struct Selection {
  struct Column {
    std::string name;
    size_t field;
  };

  FieldSet fields;
  // Without columns, a row is the whole record.
  std::optional<std::vector<Column>> columns;
  bool missingAsNull = false;
};

// Rows as a CBOR sequence. Each stands alone.
struct Rows {
  Buffer bytes;
  std::vector<uint64_t> positions;
  // Where each row ends in `bytes`.
  std::vector<uint64_t> ends;

  size_t size() const { return ends.size(); }
  void endRow(uint64_t position) {
    positions.push_back(position);
    ends.push_back(bytes.size());
  }
};

// The outcome of a round. The rows come before the failure.
struct RowRound {
  Rows rows;
  std::exception_ptr failure;
};

// Runs a round of a planned scan, and gives at most `limit` rows in the scan's order. The round
// ends when its rows fill about a megabyte, or when it has some and has read as much again as the
// rounds before it, so that rows come soon and a slow consumer holds the scan back.
RowRound collectRows(Scan& scan, const Selection& selection, uint64_t limit, Progress& progress);

}  // namespace cborseek
