#pragma once

#include "binding/call.hpp"
#include "seal/plan.hpp"

namespace cborseek::binding {

// Reads a `Native.IndexRequest`.
IndexPlan toIndexPlan(Napi::Value request);

}  // namespace cborseek::binding
