#include <process.h>
#include <windows.h>

#include <cstdint>
#include <system_error>
#include <utility>

#include "base/thread.hpp"

namespace cborseek {

size_t Thread::mostAtOnce() { return SIZE_MAX; }

Thread::Thread(std::function<void()> body) : body_(std::move(body)) {
  // Node unloads an addon when the last worker that uses it exits. The thread must outlive that.
  HMODULE self = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<LPCWSTR>(&mostAtOnce), &self);
  const auto entry = [](void* thread) -> unsigned {
    static_cast<Thread*>(thread)->body_();
    return 0;
  };
  const uintptr_t handle = _beginthreadex(nullptr, static_cast<unsigned>(kStackBytes), entry, this,
                                          STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
  if (handle == 0)
    throw std::system_error(static_cast<int>(_doserrno), std::system_category(), "CreateThread");
  CloseHandle(reinterpret_cast<HANDLE>(handle));
}

}  // namespace cborseek
