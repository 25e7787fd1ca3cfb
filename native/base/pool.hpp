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
size_t poolSize();

// One operation's work on the pool. Jobs take turns step by step, and the job that has used the
// least time goes first. Thread-safe, and always owned by a `shared_ptr`.
class Job : public std::enable_shared_from_this<Job> {
 public:
  // About a millisecond's work, which must not throw. It returns whether to run again.
  using Step = std::function<bool()>;

  // `post` and `postPass` throw `std::system_error` if the pool has no thread and cannot start one.
  void post(Step step);
  // Queues a pass over a whole file, which yields to other jobs in `Progress::report`. A paused
  // pass keeps its stack and memory, so only a few passes are under way at once.
  void postPass(std::function<void()> pass);

  // Cancels `progress` and moves the job to the front of the queue, so that its steps stop soon.
  void cancel();

  // Returns the job whose step is running on this thread, or null.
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

  // The pool's mutex guards these members.
  std::list<Turn> turns_;
  std::optional<Queue::iterator> queued_;
  Clock::duration served_{};
};

}  // namespace cborseek
