#pragma once

#include "cbor/value/time_rules.hpp"
#include "formats/print/json.hpp"

namespace cborseek::print {

// Writes a record for a person: its time, level and message, then its other fields. Only its first
// line starts at the margin, and nothing of a log's own can drive a terminal.
class PrettyWriter {
 public:
  PrettyWriter(Buffer& out, InvalidText& invalidText, bool colours, const Pattern* highlight)
      : out_(out),
        invalidText_(invalidText),
        colours_(colours),
        highlight_(highlight),
        json_(fields_, invalidText) {
    json_.highlight = highlight;
  }

  // Returns the offset after the record.
  uint64_t write(Resolver& resolver, Place record);

 private:
  void members(Resolver& resolver, const Value& map);
  bool takesLead(Resolver& resolver, const Value& value);
  bool takesLevel(const Scalar& value);
  void field(Resolver& resolver, const Value& value);
  void addLines(std::string_view text, uint64_t offset);
  void text(Buffer& to, std::string_view text, uint64_t offset);
  void style(Buffer& to, std::string_view code) const;

  Buffer& out_;
  InvalidText& invalidText_;
  bool colours_;
  const Pattern* highlight_;
  TimeRules times_;
  // The parts of the output, in its order.
  Buffer time_;
  Buffer level_;
  std::optional<Buffer> message_;
  Buffer fields_;
  Buffer lines_;
  JsonWriter json_;
  std::string path_;
};

}  // namespace cborseek::print
