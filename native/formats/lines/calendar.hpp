#pragma once

#include "cbor/value/time_rules.hpp"

namespace cborseek::lines {

// Completes the times that have no year, such as syslog's `Mar  1 13:00:00`.
class Calendar {
 public:
  // `date` is when the input was last written, in seconds since 1970. Without one it is now.
  Calendar(TimeRules rules, std::optional<int64_t> date) : rules_(std::move(rules)), date_(date) {}

  // Returns the time in the latest year that does not put it after `date`. Returns nothing for text
  // that is not a time without a year.
  std::optional<Instant> completed(std::string_view text) const;

 private:
  TimeRules rules_;
  std::optional<int64_t> date_;
};

}  // namespace cborseek::lines
