#pragma once

#include "query/groups/aggregation.hpp"
#include "query/groups/latest_sink.hpp"
#include "query/order/sort_sink.hpp"
#include "query/run/spec.hpp"
#include "query/scan.hpp"
#include "query/sinks/row_sink.hpp"

namespace cborseek {

// A whole query, but for the records that it is asked of. `Request` in lib/query/request.ts
// describes its keys.
class Request {
  Buffer bytes_;
  BytesResolver resolver_;

 public:
  explicit Request(ByteView encoded);
  // Not copyable, because its members point at each other.
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  ~Request() = default;

  ScanOptions options;
  ValueRules rules;
  Filter filter;
  Projection projection;
  // The stages between the matches and the output.
  std::optional<Latest> latest;
  std::optional<Ordering> ordering;
  std::optional<uint64_t> limit;
  std::optional<Watch::Rules> watching;
  // Its `name` says which sink it describes.
  Spec output;
};

ValueRules valueRulesOf(const Spec& rules);
// Builds the aggregation that the request's output describes.
Aggregation aggregationOf(const Request& request);

}  // namespace cborseek
