#pragma once

#include "query/sinks/rows.hpp"

namespace cborseek {

// A whole query, but for the records that it is asked of.
struct Request {
  // From the flat CBOR array that lib/query/request.ts writes and describes. The facade has checked
  // all but the paths.
  explicit Request(ByteView encoded);

  ScanOptions options;
  uint64_t limit = UINT64_MAX;
  Filter filter;
  Selection selection;
  std::optional<Aggregation> aggregation;
};

}  // namespace cborseek
