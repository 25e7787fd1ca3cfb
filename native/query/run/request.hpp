#pragma once

#include "query/scan.hpp"
#include "query/sinks/aggregation.hpp"
#include "query/sinks/row_sink.hpp"
#include "query/sinks/sort_sink.hpp"

namespace cborseek {

// A whole query, but for the records that it is asked of.
struct Request {
  // From the flat CBOR array that lib/query/request.ts writes and describes. The facade has checked
  // all but the paths.
  explicit Request(ByteView encoded);
  // Its parts point at `times`.
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  ~Request() = default;

  // The request must outlive it.
  std::unique_ptr<Sink> makeSink() const;

  ScanOptions options;
  uint64_t limit = UINT64_MAX;
  TimeRules times;
  Filter filter;
  Selection selection;
  std::optional<Ordering> ordering;
  std::optional<Aggregation> aggregation;
  std::optional<FieldSet> census;
};

// From an array of just that part of a request.
TimeRules parseTimeRules(ByteView encoded);

}  // namespace cborseek
