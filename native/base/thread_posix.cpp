#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdint>
#include <system_error>
#include <utility>

#include "base/thread.hpp"

namespace cborseek {

size_t Thread::mostAtOnce() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0) return SIZE_MAX;
  // Node reserves most of a gibibyte of address space. Each further one allows one thread, which
  // takes about a tenth of it.
  return std::max<rlim_t>(limit.rlim_cur >> 30, 1);
}

Thread::Thread(std::function<void()> body) : body_(std::move(body)) {
  const auto entry = [](void* self) -> void* {
    static_cast<Thread*>(self)->body_();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_t thread{};
  int error = pthread_attr_init(&attributes);
  if (error == 0) {
    error = pthread_attr_setstacksize(&attributes, kStackBytes);
    if (error == 0) error = pthread_create(&thread, &attributes, entry, this);
    pthread_attr_destroy(&attributes);
  }
  if (error != 0) throw std::system_error(error, std::system_category(), "pthread_create");
  pthread_detach(thread);
}

}  // namespace cborseek
