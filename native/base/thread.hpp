#pragma once

#include <functional>

namespace cborseek {

// A thread that runs until the process ends, with a stack that holds recursion to `kDepthCeiling`.
// `std::thread` takes the system's default, which is 128 KiB on musl and 512 KiB on macOS.
class Thread {
 public:
  // Address space only: pages are committed as they are touched.
  static constexpr size_t kStackBytes = size_t{16} << 20;

  // Starts `body`. Throws `std::system_error` if the system has no thread to give.
  explicit Thread(std::function<void()> body);
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread() = default;

  // Returns the maximum number of threads. Under a limit on address space, thread stacks and
  // allocator arenas could use all of it, and Node aborts when one of its own allocations fails.
  static size_t mostAtOnce();

 private:
  std::function<void()> body_;
};

}  // namespace cborseek
