// The one pool of threads, which all long work in the process shares. It is not libuv's, so that
// no `fs` call ever waits for a scan.
#pragma once

#include <chrono>
#include <functional>
#include <list>
#include <map>
#include <memory>

#include "base/progress.hpp"

namespace cborseek {

// Sets how many steps run at once. Until it is called, one does.
void sizePool(size_t threads);

// One operation's work on the pool. Jobs take turns, step by step, and one that has had little time
// goes before those that have had much. Thread-safe, and always owned by a `shared_ptr`.
class Job : public std::enable_shared_from_this<Job> {
 public:
  // About a millisecond's work, which must not throw. It returns whether to run again.
  using Step = std::function<bool()>;

  // Each throws `std::system_error` if the pool has no thread and cannot start one.
  void post(Step step);
  // For a pass over a whole file, which gives way to other jobs in `Progress::report`. It keeps its
  // stack and memory meanwhile, so only a few are under way at once.
  void postPass(std::function<void()> pass);

  // Its steps come next, and find that their progress has been cancelled.
  void cancel();

  // The job of the step that this thread is in, or null.
  static std::shared_ptr<Job> current();

  Progress progress;

 private:
  friend class Pool;
  using Clock = std::chrono::steady_clock;
  using Queue = std::multimap<Clock::time_point, std::shared_ptr<Job>>;
  struct Paused;

  // A step to run, or a thread to wake.
  struct Turn {
    Step step;
    Paused* paused = nullptr;
    bool isPass = false;
  };

  // All under the pool's mutex.
  std::list<Turn> turns_;
  std::optional<Queue::iterator> queued_;
  Clock::duration served_{};
};

}  // namespace cborseek
