#pragma once

#include "formats/print/record_writer.hpp"
#include "query/run/request.hpp"

namespace cborseek {

// The one place where the name of an output other than rows becomes a sink. `Output` in
// lib/query/request.ts describes each. The request must outlive the sink.
std::unique_ptr<Sink> makeSink(const Request& request, const Projection& projection);

print::PrintOptions printOptionsOf(const Spec& spec);
Profile::Scope scopeOf(const Spec& spec);

}  // namespace cborseek
