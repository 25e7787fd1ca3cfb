#include <poll.h>

#include "storage/os/pipe.hpp"

namespace cborseek {

bool hasLostReader(const File& output) {
  pollfd watched{.fd = output.handle(), .events = POLLOUT, .revents = 0};
  return poll(&watched, 1, 0) == 1 && (watched.revents & (POLLERR | POLLHUP)) != 0;
}

}  // namespace cborseek
