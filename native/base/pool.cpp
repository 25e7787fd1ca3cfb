#include "base/pool.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <utility>

#include "base/thread.hpp"

namespace cborseek {

struct Job::Paused {
  std::condition_variable wake;
  bool resumed = false;
};

// At most `size_` threads run steps. One that pauses in the middle of a step leaves its place to
// another thread, and queues to get one back.
class Pool {
 public:
  using Clock = Job::Clock;
  using Turn = Job::Turn;

  // What a thread of the pool is doing.
  struct Running {
    Job* job;
    Clock::time_point since;
  };
  static inline thread_local Running* current = nullptr;

  // Never destroyed, so that an exit waits for no step.
  static Pool& instance() {
    static Pool* const pool = std::make_unique<Pool>().release();
    return *pool;
  }

  void resize(size_t threads) {
    const std::scoped_lock lock(mutex_);
    size_ = threads;
  }

  size_t size() {
    const std::scoped_lock lock(mutex_);
    return size_;
  }

  void post(Job& job, Turn turn) {
    const std::scoped_lock lock(mutex_);
    if (threads_.empty()) startThread();
    const bool isPass = turn.isPass;
    job.turns_.push_back(std::move(turn));
    if (isPass && passes_ >= size_ * kPassesPerThread && !job.progress.cancelled())
      return waitingPasses_.push_back(job.shared_from_this());
    passes_ += isPass ? 1 : 0;
    enqueue(job);
    wakeThread();
  }

  void hurry(Job& job) {
    const std::scoped_lock lock(mutex_);
    passes_ +=
        std::erase_if(waitingPasses_, [&](const auto& other) { return other.get() == &job; });
    if (job.queued_) queue_.erase(*std::exchange(job.queued_, {}));
    enqueue(job);
    wakeThread();
  }

  void giveWay(Running& running) {
    if (Clock::now() - running.since < kSlice) return;
    std::unique_lock lock(mutex_);
    charge(running);
    Job& job = *running.job;
    if (queue_.empty() || queue_.begin()->first >= dueOf(job) || !findIdleThread()) return;

    Job::Paused paused;
    job.turns_.push_front({{}, &paused});
    enqueue(job);
    --running_;
    wakeThread();
    paused.wake.wait(lock, [&] { return paused.resumed; });
    running.since = Clock::now();
  }

 private:
  static constexpr Clock::duration kSlice = std::chrono::milliseconds(1);
  // No job waits for one that came this much later, so none starves.
  static constexpr Clock::duration kLongestHandicap = std::chrono::milliseconds(250);
  // A job is queued later by this many times the time that it has used, so a new job can overtake
  // hundreds of running ones.
  static constexpr int kHandicap = 100;
  static constexpr size_t kPassesPerThread = 4;
  static constexpr size_t kThreadsPerPlace = 2 * kPassesPerThread;

  static Clock::time_point dueOf(const Job& job) {
    if (job.progress.cancelled()) return Clock::time_point::min();
    return Clock::now() + std::min(job.served_ * kHandicap, kLongestHandicap);
  }

  static void charge(Running& running) {
    const Clock::time_point now = Clock::now();
    running.job->served_ += now - std::exchange(running.since, now);
  }

  void enqueue(Job& job) {
    if (!job.queued_ && !job.turns_.empty())
      job.queued_ = queue_.emplace(dueOf(job), job.shared_from_this());
  }

  void startThread() {
    threads_.emplace_back([this] { serve(); });
    ++idle_;
  }

  bool findIdleThread() {
    if (idle_ != 0) return true;
    if (threads_.size() >= std::min(size_ * kThreadsPerPlace, Thread::mostAtOnce())) return false;
    try {
      startThread();
      return true;
    } catch (const std::system_error&) {
      return false;
    }
  }

  bool hasWork() const { return !queue_.empty() && running_ < size_; }

  void wakeThread() {
    if (hasWork() && findIdleThread()) work_.notify_one();
  }

  [[noreturn]] void serve() {
    for (std::unique_lock lock(mutex_);; ++idle_) {
      work_.wait(lock, [&] { return hasWork(); });
      --idle_;
      ++running_;
      const std::shared_ptr<Job> job = std::move(queue_.extract(queue_.begin()).mapped());
      job->queued_.reset();
      std::list<Turn> taken;
      taken.splice(taken.end(), job->turns_, job->turns_.begin());
      enqueue(*job);
      wakeThread();

      if (Job::Paused* paused = taken.front().paused) {
        // Its thread takes over our place.
        paused->resumed = true;
        paused->wake.notify_one();
      } else {
        run(*job, taken, lock);
        --running_;
      }
    }
  }

  void run(Job& job, std::list<Turn>& taken, std::unique_lock<std::mutex>& lock) {
    Turn& turn = taken.front();
    Running running{&job, Clock::now()};
    lock.unlock();
    current = &running;
    if (!turn.step()) turn.step = nullptr;
    current = nullptr;
    lock.lock();

    charge(running);
    if (turn.isPass) endPass();
    if (turn.step) job.turns_.splice(job.turns_.end(), taken);
    enqueue(job);
  }

  void endPass() {
    if (--passes_ >= size_ * kPassesPerThread || waitingPasses_.empty()) return;
    ++passes_;
    enqueue(*waitingPasses_.front());
    waitingPasses_.pop_front();
  }

  std::mutex mutex_;
  std::condition_variable work_;
  Job::Queue queue_;
  std::deque<std::shared_ptr<Job>> waitingPasses_;
  std::deque<Thread> threads_;
  size_t size_ = 1;
  size_t running_ = 0;
  size_t idle_ = 0;
  size_t passes_ = 0;
};

void sizePool(size_t threads) { Pool::instance().resize(threads); }

size_t poolSize() { return Pool::instance().size(); }

void giveWay() {
  if (Pool::current != nullptr) Pool::instance().giveWay(*Pool::current);
}

void Job::post(Step step) { Pool::instance().post(*this, {std::move(step)}); }

void Job::postPass(std::function<void()> pass) {
  Step once = [pass = std::move(pass)] {
    pass();
    return false;
  };
  Pool::instance().post(*this, {std::move(once), nullptr, true});
}

void Job::cancel() {
  progress.cancel();
  Pool::instance().hurry(*this);
}

std::shared_ptr<Job> Job::current() {
  return Pool::current != nullptr ? Pool::current->job->shared_from_this() : nullptr;
}

}  // namespace cborseek
