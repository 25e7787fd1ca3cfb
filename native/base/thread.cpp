#include "base/thread.hpp"

#include <system_error>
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

bool addHelper(std::deque<Thread>& helpers, std::function<void()> body) {
  if (helpers.size() >= Thread::mostHelpers()) return false;
  try {
    helpers.emplace_back(std::move(body));
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

}  // namespace cborseek
