#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>
#ifndef __APPLE__
#include <sys/syscall.h>
#endif

#include <algorithm>
#include <optional>

#include "base/stack.hpp"

namespace cborseek {
namespace {

// The lowest address of this thread's stack, or null. On the main thread it costs a read of /proc.
const char* findStackFloor() {
#ifdef __APPLE__
  return static_cast<const char*>(pthread_get_stackaddr_np(pthread_self())) -
         pthread_get_stacksize_np(pthread_self());
#else
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return nullptr;
  void* lowest = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  const auto* floor = static_cast<const char*>(lowest);

  // musl gives the main stack as far as it has grown. Arguments may take a quarter of its limit.
  rlimit limit{};
  if (syscall(SYS_gettid) != getpid() || getrlimit(RLIMIT_STACK, &limit) != 0) return floor;
  const size_t most = std::min<rlim_t>(limit.rlim_cur, rlim_t{1} << 30) / 4 * 3;
  return most > size ? floor - (most - size) : floor;
#endif
}

// Not a `thread_local`, for which glibc ends the process if a loaded library cannot allocate it.
const char* stackFloor() {
  static const std::optional<pthread_key_t> kKey = [] {
    pthread_key_t key{};
    return pthread_key_create(&key, nullptr) == 0 ? std::optional(key) : std::nullopt;
  }();
  if (const void* known = kKey ? pthread_getspecific(*kKey) : nullptr)
    return static_cast<const char*>(known);
  const char* floor = findStackFloor();
  if (kKey) pthread_setspecific(*kKey, floor);
  return floor;
}

}  // namespace

size_t stackLeft() {
  const char* floor = stackFloor();
  if (floor == nullptr) return SIZE_MAX;
  return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) -
         reinterpret_cast<uintptr_t>(floor);
}

}  // namespace cborseek
