#pragma once

#include "cbor/value/fields.hpp"
#include "formats/print/json.hpp"

namespace cborseek::print {

// Writes a record for a person: its time, level and message, then its other fields. Only its first
// line starts at the margin, and nothing of a log's own can drive a terminal.
class PrettyWriter {
 public:
  // `rules` must outlive it.
  PrettyWriter(Buffer& out, InvalidText& invalidText, bool colours, const Pattern* highlight,
               const ValueRules& rules);
  PrettyWriter(const PrettyWriter&) = delete;
  PrettyWriter& operator=(const PrettyWriter&) = delete;
  ~PrettyWriter() = default;

  // Returns the offset after the record.
  uint64_t write(Resolver& resolver, Place record);
  // For a record that has a layout.
  void write(Batch& batch, Row row);

 private:
  void writeLine(Resolver& resolver, Place record);
  void leadWithTime(Resolver& resolver);
  void leadWithLevel(Resolver& resolver);
  void leadWithMessage(Resolver& resolver);
  void members(Resolver& resolver, const Value& map);
  void field(Resolver& resolver, const Value& value);
  void addLines(std::string_view text, uint64_t offset);
  void text(Buffer& to, std::string_view text, uint64_t offset);
  void style(Buffer& to, std::string_view code) const;

  Buffer& out_;
  InvalidText& invalidText_;
  bool colours_;
  const Pattern* highlight_;
  // The number of each field is that of its role.
  const FieldSet roles_;
  FieldReader reader_{roles_};
  // The offsets of the values that lead the line, and that of a record within a label.
  std::vector<uint64_t> leads_;
  std::optional<uint64_t> labelled_;
  // The parts of the output, in its order.
  Buffer time_;
  Buffer level_;
  Buffer message_;
  Buffer fields_;
  Buffer lines_;
  JsonWriter json_;
  std::string path_;
};

}  // namespace cborseek::print
