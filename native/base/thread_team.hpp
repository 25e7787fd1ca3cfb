#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <vector>

#include "base/pool.hpp"

namespace cborseek {

// Pool threads that repeat one step in parallel. The team waits only for threads that are inside a
// step, so a busy pool just makes the team smaller. Always owned by a `shared_ptr`.
class ThreadTeam : public std::enable_shared_from_this<ThreadTeam> {
 public:
  enum class Outcome : uint8_t {
    More,
    // There is nothing to do until a step on another thread ends.
    Wait,
    // No further step is to start.
    Done,
  };

  // `seat` is an index below the team's size that no concurrent step shares. A step that throws
  // counts as `Done`.
  using Step = std::function<Outcome(size_t seat)>;
  // It takes the failure over, so that no pool thread still shares it once the caller is told.
  using Done = std::function<void(std::exception_ptr)>;

  // With no job, only the caller of `run` works.
  ThreadTeam(std::shared_ptr<Job> job, size_t size, Step step)
      : job_(std::move(job)), size_(size), step_(std::move(step)) {}

  // Runs steps on this thread until the last step has ended, then rethrows the first failure.
  void run();
  // Like `run`, but works on the pool and then calls `done` with the first failure, or null.
  void start(Done done);
  // Brings in one more thread, if there is room.
  void recruit();

 private:
  Outcome takeStep();
  void post();

  const std::shared_ptr<Job> job_;
  const size_t size_;
  const Step step_;
  Done done_;

  std::mutex mutex_;
  std::condition_variable stepEnded_;
  std::vector<size_t> freeSeats_;
  size_t threads_ = 1;
  size_t busy_ = 0;
  bool ending_ = false;
  std::exception_ptr failure_;
};

// The threads that one job may use.
struct Workers {
  // Calls `work(index, seat)` for each index below `count`, here and on up to `threads` - 1
  // helpers. Rethrows the first failure, or throws `ABORT_ERR` if the job is cancelled.
  void forEach(size_t count, const std::function<void(size_t, size_t)>& work) const;

  // With no job, only the caller works.
  std::shared_ptr<Job> job;
  size_t threads = 1;
};

}  // namespace cborseek
