#pragma once

#include <functional>

#include "base/progress.hpp"
#include "binding/call.hpp"

namespace cborseek::binding {

// Turns a task's result into its JavaScript value, back on the event loop.
using Finish = std::function<Napi::Value(Napi::Env)>;
using Work = std::function<Finish(Progress&)>;

// Runs `work` on Node's thread pool and returns a promise. Argument `job` is the `Native.Job`
// through which the facade watches and cancels it. `work` must own all that it uses, and is
// destroyed before the promise settles.
Napi::Value startTask(const Call& call, size_t job, Work work);

}  // namespace cborseek::binding
