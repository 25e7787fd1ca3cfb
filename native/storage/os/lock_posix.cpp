#include <sys/file.h>

#include <cerrno>
#include <system_error>

#include "storage/os/lock.hpp"

namespace cborseek {

bool tryLock(const File& file) {
  if (flock(file.handle(), LOCK_EX | LOCK_NB) == 0) return true;
  if (errno == EWOULDBLOCK) return false;
  throw std::system_error(errno, std::system_category(), "flock");
}

void unlock(const File& file) noexcept { flock(file.handle(), LOCK_UN); }

}  // namespace cborseek
