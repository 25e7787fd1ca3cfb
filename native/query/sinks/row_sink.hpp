#pragma once

#include "query/sinks/ordered_sink.hpp"

namespace cborseek {

// What a query makes of each match.
struct Selection {
  struct Column {
    std::string name;
    size_t field;
  };

  FieldSet fields;
  // Without columns, a row is the whole record.
  std::optional<std::vector<Column>> columns;
  bool missingAsNull = false;
  // A record's time is the first of these that `times` can read.
  std::vector<size_t> timeFields;
  const TimeRules* times = nullptr;
};

// Appends what was found, so that it stands alone.
void appendField(FieldReader& fields, Found found, Buffer& out);

// The rows of a part's records at these positions within it, whatever the filter says.
Rows pickRows(const Selection& selection, const Part& part, std::span<const uint64_t> positions);

// Gives a row for each match.
class RowSink final : public OrderedSink {
 public:
  // `selection` must outlive the sink.
  RowSink(const Selection& selection, uint64_t limit)
      : OrderedSink(limit, uint64_t{1} << 20), selection_(selection) {}

  const FieldSet& fields() const override { return selection_.fields; }

 private:
  void fill(Matches& matches, Rows& rows) override;

  const Selection& selection_;
};

}  // namespace cborseek
