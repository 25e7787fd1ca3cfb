// Keeps `process.on('SIGBUS')` and `process.off` from displacing the fault guard's handler.
//
// libuv sets a signal's action only for the process's first watcher, and resets it after the last.
// So we keep a watcher of our own, on a loop that never runs, and stand in front of libuv's
// handler. A hook in JavaScript could not do this, since a worker does not see the main thread's
// listeners.
#include <uv.h>

#include <atomic>
#include <cerrno>
#include <mutex>

#include "binding/call.hpp"
#include "storage/os/bus_error.hpp"

namespace cborseek::binding {
namespace {

uv_loop_t idleLoop;
uv_signal_t busWatcher;
struct sigaction beforeWatching;
struct sigaction toListeners;

void startWatching() {
  uv_signal_start(&busWatcher, [](uv_signal_t* /*watcher*/, int /*signal*/) {}, SIGBUS);
}

// Our watcher must not make a signal that was sent harmless, so it steps aside for one. Neither
// libuv call allocates, and their lock is the one that its own handler takes.
void relayBusError(int /*signal*/, siginfo_t* info, void* context) {
  if (isFault(*info)) return passBusError(beforeWatching, info, context);
  static std::atomic_flag relaying;
  if (relaying.test_and_set()) return;
  const int savedErrno = errno;
  uv_signal_stop(&busWatcher);
  struct sigaction present{};
  sigaction(SIGBUS, nullptr, &present);
  const bool listening = present.sa_handler != SIG_DFL;
  passBusError(listening ? toListeners : present, info, context);
  if (listening) startWatching();
  errno = savedErrno;
  relaying.clear();
}

void watchBusErrors() {
  if (uv_loop_init(&idleLoop) != 0 || uv_signal_init(&idleLoop, &busWatcher) != 0) return;
  sigaction(SIGBUS, nullptr, &beforeWatching);
  startWatching();
  interceptBusErrors(relayBusError, toListeners);
}

Napi::Value holdBusWatch(Call& /*call*/) {
  static std::once_flag watching;
  std::call_once(watching, watchBusErrors);
  return {};
}

const Feature kFeature([](Exports& exports) { exports.define<holdBusWatch>("holdBusWatch"); });

}  // namespace
}  // namespace cborseek::binding
