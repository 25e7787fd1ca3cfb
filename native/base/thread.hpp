#pragma once

#include <deque>
#include <exception>
#include <functional>

namespace cborseek {

// A thread that is joined on destruction, with a stack that holds recursion to `kDepthCeiling`.
// `std::thread` takes the system's default, which is 128 KiB on musl and 512 KiB on macOS.
// It cannot move, so keep several in a `std::deque`.
class Thread {
 public:
  // Address space only: pages are committed as they are touched.
  static constexpr size_t kStackBytes = size_t{16} << 20;

  // Starts `body`. Throws `std::system_error` if the system has no thread to give.
  explicit Thread(std::function<void()> body) : body_(std::move(body)), handle_(start()) {}
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread() { wait(); }

  // Waits for the body to end, and throws what it threw. The destructor only waits.
  void join();

  // How many one operation may start. Under a limit on address space, their stacks and allocators'
  // arenas could take all of it, and Node ends the process when an allocation of its own fails.
  static size_t mostHelpers();

 private:
  void* start();
  void wait() noexcept;
  void run() noexcept;

  std::function<void()> body_;
  std::exception_ptr failure_;
  void* handle_;
};

// Starts `body` on one more thread, unless the system cannot spare it. So the caller must be able
// to do all of the work itself.
bool addHelper(std::deque<Thread>& helpers, std::function<void()> body);

}  // namespace cborseek
