#pragma once

#include "cbor/value/found.hpp"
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
  // The fields that a whole record loses.
  std::vector<size_t> omitted{};
  bool missingAsNull = false;
};

// Adds the row of one match, as CBOR that stands alone.
void appendRow(const Projection& projection, Vectors& matches, Row row, Rows& rows);

// Gives a row for each match, up to a limit.
class RowSink final : public OrderedSink {
 public:
  // For a merge, each row comes after the time at `timePath`, as two doubles: its seconds and its
  // nanoseconds. With no time the first is NaN, and the second is NaN too if the record is `{}`.
  RowSink(Projection projection, uint64_t limit, const std::string& timePath = {});

  const FieldSet& fields() const override { return projection_.fields; }
  std::unique_ptr<Intake> intake() override;

 private:
  class RowIntake;

  Projection projection_;
  std::optional<size_t> timeField_;
};

}  // namespace cborseek
