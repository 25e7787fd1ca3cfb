#include <dlfcn.h>

#include "storage/os/bus_error.hpp"

namespace cborseek {

void interceptBusErrors(BusErrorHandler handler, struct sigaction& earlier) {
  // Node unloads an addon when the last worker that uses it exits. The handler must outlive that.
  Dl_info self;
  if (dladdr(reinterpret_cast<void*>(handler), &self) != 0)
    dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);

  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigemptyset(&action.sa_mask);
  sigaction(SIGBUS, &action, &earlier);
}

void passBusError(const struct sigaction& action, siginfo_t* info, void* context) {
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    sigaction(SIGBUS, &action, nullptr);
    (void)raise(SIGBUS);
  } else if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(SIGBUS, info, context);
  } else {
    action.sa_handler(SIGBUS);
  }
}

}  // namespace cborseek
