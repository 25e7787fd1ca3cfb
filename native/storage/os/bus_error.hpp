// Handlers of SIGBUS, each of which passes on what is not its own. POSIX only.
#pragma once

#include <csignal>

namespace cborseek {

using BusErrorHandler = void (*)(int signal, siginfo_t* info, void* context);

// Installs `handler` for the life of the process, and saves the previous action in `earlier`.
void interceptBusErrors(BusErrorHandler handler, struct sigaction& earlier);

// Does what `action` would have done with the signal.
void passBusError(const struct sigaction& action, siginfo_t* info, void* context);

// Whether an access raised the signal, as against a process that sent it.
inline bool isFault(const siginfo_t& info) { return info.si_code > 0; }

}  // namespace cborseek
