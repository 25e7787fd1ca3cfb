#include <process.h>
#include <windows.h>

#include <cstdint>
#include <system_error>
#include <utility>

#include "base/thread.hpp"

namespace cborseek {

size_t Thread::mostHelpers() { return SIZE_MAX; }

void* Thread::start() {
  const auto entry = [](void* self) -> unsigned {
    static_cast<Thread*>(self)->run();
    return 0;
  };
  const uintptr_t thread = _beginthreadex(nullptr, static_cast<unsigned>(kStackBytes), entry, this,
                                          STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
  if (thread == 0)
    throw std::system_error(static_cast<int>(_doserrno), std::system_category(), "CreateThread");
  return reinterpret_cast<void*>(thread);
}

void Thread::wait() noexcept {
  if (handle_ == nullptr) return;
  WaitForSingleObject(handle_, INFINITE);
  CloseHandle(std::exchange(handle_, nullptr));
}

}  // namespace cborseek
