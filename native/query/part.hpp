#pragma once

#include "cbor/batch/batch.hpp"
#include "read/closed_segment.hpp"

namespace cborseek {

// The end of a range that goes on to the last record, where their number is not yet known.
inline constexpr uint64_t kOpenEnd = uint64_t{1} << 53;

// What a query reads of one file: items of a log, or elements of an array.
struct Part {
  std::shared_ptr<const Snapshot> snapshot;
  // The positions to read, counted within the part. The range may extend past the last record.
  Span range{0, kOpenEnd};
  // The position of the part's record 0 among all the records.
  uint64_t first = 0;
  // The file's name, for error messages.
  std::string file{};
  std::vector<uint64_t> structuralTags{};
  std::optional<Place> array{};
  // The offset of the top-level item that holds `array`.
  uint64_t item = 0;
  // A closed segment, which stands in for the snapshot until a scan opens it.
  std::optional<ClosedSegment> segment{};
  // If set, only these records are read, whatever the filter says. They ascend.
  std::optional<std::span<Pick>> picks{};
};

}  // namespace cborseek
