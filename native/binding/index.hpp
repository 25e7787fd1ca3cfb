#pragma once

#include "binding/call.hpp"
#include "write/recipe.hpp"

namespace cborseek::binding {

// Reads a `Native.IndexRequest`.
Recipe toRecipe(Napi::Value request);

// Makes a `Native.Builder`. The collector does not see its size, so the facade frees it.
Napi::Value wrapBuilder(Napi::Env env, std::unique_ptr<IndexBuilder> builder);
IndexBuilder& builderOf(const Call& call, size_t argument);

}  // namespace cborseek::binding
