#include <windows.h>

#include <system_error>

#include "storage/os/lock.hpp"

namespace cborseek {
namespace {

// Locks are mandatory here, so ours covers a byte that no file reaches and no reader asks for.
OVERLAPPED lockedByte() {
  OVERLAPPED position{};
  position.OffsetHigh = 0x7fffffff;
  return position;
}

}  // namespace

bool tryLock(const File& file) {
  OVERLAPPED position = lockedByte();
  constexpr DWORD kFlags = LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY;
  if (LockFileEx(file.handle(), kFlags, 0, 1, 0, &position)) return true;
  const DWORD error = GetLastError();
  if (error == ERROR_LOCK_VIOLATION) return false;
  throw std::system_error(static_cast<int>(error), std::system_category(), "LockFileEx");
}

void unlock(const File& file) noexcept {
  OVERLAPPED position = lockedByte();
  UnlockFileEx(file.handle(), 0, 1, 0, &position);
}

}  // namespace cborseek
