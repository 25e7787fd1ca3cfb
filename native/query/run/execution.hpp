#pragma once

#include "query/run/request.hpp"

namespace cborseek {

// One run of a query: its request, the sink that this asks for, and the scan that feeds it.
struct Execution {
  Execution(ByteView encoded, std::shared_ptr<Job> job)
      : request(encoded),
        sink(request.makeSink()),
        scan(request.filter, *sink, request.options, std::move(job)) {}

  const Request request;
  const std::unique_ptr<Sink> sink;
  Scan scan;
};

}  // namespace cborseek
