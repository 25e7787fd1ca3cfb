#pragma once

#include "query/run/request.hpp"

namespace cborseek {

// One run of a query: its request, the sink that this asks for, and the scan that feeds it.
struct Execution {
  // For an output that a higher layer knows.
  using MakeSink = std::function<std::unique_ptr<Sink>(const Request&)>;

  Execution(ByteView encoded, std::shared_ptr<Job> job,
            const MakeSink& makeSink = &Request::makeSink)
      : request(encoded),
        sink(makeSink(request)),
        scan(request.filter, *sink, request.options, std::move(job)) {}

  const Request request;
  const std::unique_ptr<Sink> sink;
  Scan scan;
};

}  // namespace cborseek
