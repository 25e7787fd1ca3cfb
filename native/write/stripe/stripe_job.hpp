#pragma once

#include "write/stripe/piece_choice.hpp"

namespace cborseek {

class StripeBuild;

// Builds one stripe on the pool. Whoever needs it sooner takes the remaining steps, so a busy pool
// is never waited for. A stripe that cannot be built is bare, since it is only a cache.
class StripeJob {
 public:
  StripeJob(std::unique_ptr<StripeBuild> build, std::vector<Block> blocks);
  StripeJob(const StripeJob&) = delete;
  StripeJob& operator=(const StripeJob&) = delete;
  // No step runs after the destructor returns.
  ~StripeJob();

  void startOnPool();
  bool isDone() const;
  BuiltStripe finish();

 private:
  struct Work;

  std::shared_ptr<Work> work_;
};

}  // namespace cborseek
