// Work on the pool, as a promise.
#pragma once

#include "base/pool.hpp"
#include "binding/call.hpp"

namespace cborseek::binding {

// Turns a task's result into its JavaScript value, back on the event loop.
using Finish = std::function<Napi::Value(Napi::Env)>;
using Work = std::function<Finish(Progress&)>;
// Ends a task, from any thread, with what its argument returns or throws there.
using Settle = std::function<void(Work)>;

// Argument `argument` is a `Native.Job`, through which the facade watches and cancels a task.
const std::shared_ptr<Job>& jobOf(const Call& call, size_t argument);

// Runs a pass on the pool and returns a promise. `work` must own all that it uses, and is destroyed
// before the promise settles.
Napi::Value startTask(const Call& call, size_t job, Work work);

// For work that posts its own steps. Unless `begin` throws, the last of them must settle the task.
Napi::Value startSteps(const Call& call, const std::shared_ptr<Job>& job,
                       const std::function<void(Settle)>& begin);

}  // namespace cborseek::binding
