#pragma once

#include "cbor/value/value_rules.hpp"

namespace cborseek {

// Rounds numbers and times down to a multiple of a width, or to the start of a period.
class Bucket {
 public:
  // A week starts on Monday.
  enum class Period : uint8_t { Day, Week, Month };

  // `width` is in the numbers' own unit, or 0 if numbers are times too. `seconds` is the width for
  // times. `rules` must outlive the bucket.
  Bucket(double width, double seconds, const ValueRules& rules);
  // Buckets by calendar period, in the rules' time zone or else in UTC.
  Bucket(Period period, const ValueRules& rules) : period_(period), rules_(&rules) {}

  // Returns the bucket's start: a number for a number, an instant for a time, or else nothing.
  std::optional<Scalar> floor(const Scalar& value) const;
  Instant floor(Instant time) const;
  // The start of the bucket after the one that starts at `start`.
  Instant next(Instant start) const;
  // Whether all that lies between two values of a family is in one bucket.
  bool spans(const Scalar& least, const Scalar& most) const;
  // Returns the width for integers, or in seconds for times. Returns 0 unless the width is a
  // constant whole number.
  int64_t wholeWidth(bool ofTimes) const;

 private:
  std::optional<Scalar> floorNumber(Scalar number) const;
  Instant floorByCalendar(Instant time) const;

  double width_ = 0;
  // The width as it is written: a whole number over a power of ten.
  double numerator_ = 0;
  double denominator_ = 1;
  double seconds_ = 0;
  std::optional<Period> period_;
  const ValueRules* rules_;
};

}  // namespace cborseek
