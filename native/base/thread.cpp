#include "base/thread.hpp"

#include <utility>

namespace cborseek {

void Thread::run() noexcept {
  try {
    body_();
  } catch (...) {
    failure_ = std::current_exception();
  }
}

void Thread::join() {
  wait();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace cborseek
