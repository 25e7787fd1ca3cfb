// The one reader of times that are spelled out. docs/reference/times.md lists the spellings.
#pragma once

#include "cbor/value/instant.hpp"

namespace cborseek {

struct TimeText {
  enum class Anchor : uint8_t {
    // The text has an offset, or says UTC.
    Zoned,
    // A day alone, which stands for its midnight in UTC.
    Day,
    Zoneless,
  };

  // Text that is not `Zoned` is read as if it were in UTC.
  Instant instant;
  Anchor anchor;

  // A leap second reads as the second after it. Text that could mean two times, by the order of day
  // and month or by a zone's abbreviation, is no time.
  static std::optional<TimeText> read(std::string_view text);
  // Only what tag 0 may hold: RFC 3339, also with a space for the `T`.
  static std::optional<Instant> readRfc3339(std::string_view text);
};

}  // namespace cborseek
