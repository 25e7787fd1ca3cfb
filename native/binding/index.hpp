#pragma once

#include "binding/call.hpp"
#include "index/builder.hpp"

namespace cborseek::binding {

// Reads a `Native.IndexRequest`.
IndexOptions toIndexOptions(Napi::Value request);

}  // namespace cborseek::binding
