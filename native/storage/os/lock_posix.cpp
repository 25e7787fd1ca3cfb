#include <fcntl.h>
#include <sys/file.h>

#ifdef __linux__
#include <sys/vfs.h>
#endif

#include <cerrno>
#include <system_error>

#include "storage/os/lock.hpp"

namespace cborseek {
namespace {

// Takes `LOCK_EX` or `LOCK_UN`, and answers as `flock` does.
int setLock(const File& file, int operation) {
#ifdef __linux__
  // On SMB, `flock` is a mandatory lock on all the data. So there ours covers a byte that no file
  // reaches, which still conflicts with such a lock.
  constexpr uint32_t kCifs = 0xff534d42;
  constexpr uint32_t kSmb2 = 0xfe534d42;
  struct statfs system{};
  const uint32_t type = fstatfs(file.handle(), &system) == 0 ? system.f_type : 0;
  if (type == kCifs || type == kSmb2) {
    const bool writable = (fcntl(file.handle(), F_GETFL) & O_ACCMODE) != O_RDONLY;
    struct flock range{};
    range.l_type = static_cast<short>(operation == LOCK_UN ? F_UNLCK
                                      : writable           ? F_WRLCK
                                                           : F_RDLCK);
    range.l_start = off_t{1} << 62;
    range.l_len = 1;
    const int result = fcntl(file.handle(), F_OFD_SETLK, &range);
    if (result != 0 && errno == EACCES) errno = EWOULDBLOCK;
    return result;
  }
#endif
  return flock(file.handle(), operation | LOCK_NB);
}

}  // namespace

bool tryLock(const File& file) {
  if (setLock(file, LOCK_EX) == 0) return true;
  if (errno == EWOULDBLOCK) return false;
  throw std::system_error(errno, std::system_category(), "flock");
}

void unlock(const File& file) noexcept { setLock(file, LOCK_UN); }

}  // namespace cborseek
