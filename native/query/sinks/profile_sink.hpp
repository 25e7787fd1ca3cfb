#pragma once

#include <list>

#include "query/profile/profile.hpp"
#include "query/sinks/row_sink.hpp"

namespace cborseek {

// Makes the profile of the rows, as far as it has read them. It gives no rows of its own.
class ProfileSink : public Sink {
 public:
  enum class Wanted : uint8_t {
    Everything,
    // The same, in the order of positions, with a stripe's own profile in place of its records.
    Stored,
    // Only which paths there are, so one record stands for all of its layout. A bad one is passed.
    Paths,
  };

  ProfileSink(Projection projection, const Profile::Scope& scope, Wanted wanted)
      : projection_(std::move(projection)), scope_(scope), wanted_(wanted), profile_(scope) {}

  const FieldSet& fields() const override { return projection_.fields; }
  std::unique_ptr<Intake> intake() override;
  Round drain(size_t chunks) override;
  void report(Report& report) const override;

 protected:
  uint64_t rows() const { return rows_; }
  const Profile& profile() const { return profile_; }

 private:
  class ProfileIntake;
  class StripeCounter;

  const Projection projection_;
  const Profile::Scope scope_;
  const Wanted wanted_;
  std::atomic<uint64_t> rows_ = 0;
  Profile profile_;
  // The profiles of this round's intakes.
  std::mutex mutex_;
  std::list<Profile> shares_;
};

}  // namespace cborseek
