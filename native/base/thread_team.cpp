#include "base/thread_team.hpp"

#include <system_error>
#include <utility>

namespace cborseek {

void ThreadTeam::run() {
  for (;;) {
    const Outcome outcome = takeStep();
    if (outcome == Outcome::More) {
      giveWay();
      continue;
    }
    std::unique_lock lock(mutex_);
    if (busy_ != 0) stepEnded_.wait(lock);
    if (ending_ && busy_ == 0) break;
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadTeam::start(Done done) {
  done_ = std::move(done);
  try {
    post();
  } catch (...) {
    done_ = nullptr;
    throw;
  }
}

void ThreadTeam::recruit() {
  {
    const std::scoped_lock lock(mutex_);
    if (!job_ || ending_ || threads_ == size_) return;
    ++threads_;
  }
  try {
    post();
  } catch (const std::system_error&) {
    // The system has no thread to give, and the caller can do without.
    return;
  }
}

void ThreadTeam::post() {
  job_->post([team = shared_from_this()] {
    if (team->takeStep() == Outcome::More) return true;
    const std::scoped_lock lock(team->mutex_);
    --team->threads_;
    return false;
  });
}

ThreadTeam::Outcome ThreadTeam::takeStep() {
  std::unique_lock lock(mutex_);
  if (ending_) return Outcome::Done;
  const size_t seat = freeSeats_.empty() ? busy_ : freeSeats_.back();
  if (!freeSeats_.empty()) freeSeats_.pop_back();
  ++busy_;
  lock.unlock();

  Outcome outcome = Outcome::Done;
  std::exception_ptr thrown;
  try {
    outcome = step_(seat);
  } catch (...) {
    thrown = std::current_exception();
  }

  lock.lock();
  if (!failure_) failure_ = std::exchange(thrown, nullptr);
  freeSeats_.push_back(seat);
  --busy_;
  ending_ = ending_ || outcome == Outcome::Done;
  stepEnded_.notify_all();
  if (!ending_) return outcome;
  if (busy_ == 0 && done_) {
    lock.unlock();
    std::exchange(done_, nullptr)(std::exchange(failure_, nullptr));
  }
  return Outcome::Done;
}

void Workers::forEach(size_t count, const std::function<void(size_t, size_t)>& work) const {
  std::atomic<size_t> next = 0;
  std::shared_ptr<ThreadTeam> team;
  team = std::make_shared<ThreadTeam>(job, threads, [&](size_t seat) {
    const size_t index = next++;
    if (index >= count) return ThreadTeam::Outcome::Done;
    if (job) job->progress.throwIfCancelled();
    if (index + 1 < count) team->recruit();
    work(index, seat);
    return ThreadTeam::Outcome::More;
  });
  team->run();
}

}  // namespace cborseek
