#pragma once

#include <map>
#include <string>

#include "formats/lines/backtracker.hpp"
#include "formats/lines/calendar.hpp"
#include "formats/lines/format.hpp"

namespace cborseek::lines {

// What the text of a group becomes. Text that does not fit its type stays text.
enum class FieldType : uint8_t {
  Text,
  // An integer. No digits at all are 0.
  Count,
  // A date, from any spelling that has a zone.
  Time,
  // Syslog's number, which gives the fields `facility` and `level`.
  Priority,
};

// Patterns in RE2's syntax, whose named groups are the fields. Immutable, and shared by threads.
struct Patterns {
  // Throws `ERR_INVALID_ARGUMENT` for one that does not compile, or has no named group.
  Patterns(const std::vector<std::string>& sources, std::map<std::string, FieldType> groupTypes);
  Patterns(const Patterns&) = delete;
  Patterns& operator=(const Patterns&) = delete;
  ~Patterns();

  std::vector<std::unique_ptr<const re2::RE2>> programs;
  std::map<std::string, FieldType> types;
};

// Reads a line by the first of the patterns that matches it.
class PatternFormat final : public Format {
 public:
  PatternFormat(std::shared_ptr<const Patterns> patterns, std::shared_ptr<const Calendar> calendar);

  bool read(std::string_view line, Buffer& out) override;

 private:
  struct Field {
    size_t group;
    // The field's name, encoded as CBOR.
    Buffer key;
    FieldType type;
    // Whether it has one of the names that loggers give the time.
    bool isTime;
  };

  struct Matcher {
    const re2::RE2* program;
    Backtracker shortcut;
    std::vector<Field> fields{};
    std::vector<std::string_view> groups{};

    bool match(std::string_view line, bool isAscii);
  };

  // Returns the number of members that it has appended.
  size_t append(const Field& field, std::string_view text);

  std::shared_ptr<const Patterns> patterns_;
  std::shared_ptr<const Calendar> calendar_;
  std::vector<Matcher> matchers_;
  Buffer members_;
};

}  // namespace cborseek::lines
