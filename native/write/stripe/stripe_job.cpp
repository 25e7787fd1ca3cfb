#include "write/stripe/stripe_job.hpp"

#include <system_error>

#include "base/pool.hpp"
#include "write/stripe/stripe_build.hpp"

namespace cborseek {

struct StripeJob::Work {
  // The caller holds the mutex. Returns whether there is another step.
  bool step() {
    try {
      if (build && build->step()) return true;
      if (build) result = std::move(*build).result();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the result stays bare.
    }
    build.reset();
    isDone = true;
    return false;
  }

  // Keeps the pool from further steps, and waits for the one that it is in.
  std::unique_lock<std::mutex> claim() {
    isClaimed = true;
    return std::unique_lock(mutex);
  }

  std::mutex mutex;
  std::unique_ptr<StripeBuild> build;
  BuiltStripe result;
  std::atomic<bool> isClaimed = false;
  std::atomic<bool> isDone = false;
};

StripeJob::StripeJob(std::unique_ptr<StripeBuild> build, std::vector<Block> blocks)
    : work_(std::make_shared<Work>()) {
  work_->build = std::move(build);
  work_->result.head = StripeHead::bare(std::move(blocks));
}

StripeJob::~StripeJob() {
  const auto lock = work_->claim();
  work_->build.reset();
}

void StripeJob::startOnPool() {
  try {
    std::make_shared<Job>()->post([work = work_] {
      const std::unique_lock lock(work->mutex, std::try_to_lock);
      return !work->isClaimed && (!lock || work->step());
    });
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): `finish` takes every step.
  }
}

bool StripeJob::isDone() const { return work_->isDone; }

BuiltStripe StripeJob::finish() {
  const auto lock = work_->claim();
  for (bool more = true; more;) more = work_->step();
  return std::move(work_->result);
}

}  // namespace cborseek
