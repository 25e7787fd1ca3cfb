#pragma once

#include "query/sinks/ordered_sink.hpp"

namespace cborseek {

// What a query makes of each match.
struct Projection {
  struct Column {
    std::string name;
    size_t field;
  };

  FieldSet fields{};
  // Without columns, a row is the whole record.
  std::optional<std::vector<Column>> columns{};
  bool missingAsNull = false;
};

// Appends what was found, so that it stands alone.
void appendField(FieldReader& fields, Found found, Buffer& out);

// Adds the row of one match, as CBOR that stands alone.
void appendRow(const Projection& projection, Vectors& matches, Row row, Rows& rows);

// Calls `take(fields, place)` with what was found, which for a path through arrays is an array.
template <class Take>
void withField(FieldReader& fields, Found found, Take take) {
  if (!found.spread) return take(fields, found.places[0]);
  Buffer array;
  appendField(fields, found, array);
  BytesResolver resolver(array.view(), fields.resolver().limits());
  const FieldSet none;
  FieldReader within(none, fields.structuralTags());
  within.look(*resolver, {});
  take(within, Place());
}

// Gives a row for each match, up to a limit.
class RowSink final : public OrderedSink {
 public:
  // For a merge, each row comes after its record's time, as two doubles: seconds or NaN, and
  // nanoseconds. That is the first of `paths` that `rules` can read.
  struct Timing {
    std::vector<std::string> paths;
    const TimeRules* rules = nullptr;
  };

  RowSink(Projection projection, uint64_t limit, const Timing& timing);
  RowSink(Projection projection, uint64_t limit) : RowSink(std::move(projection), limit, {}) {}

  const FieldSet& fields() const override { return projection_.fields; }
  std::unique_ptr<Intake> intake() override;

 private:
  class RowIntake;

  Projection projection_;
  std::vector<size_t> timeFields_;
  const TimeRules* times_;
};

}  // namespace cborseek
