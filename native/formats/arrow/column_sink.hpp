#pragma once

#include "formats/arrow/column.hpp"
#include "query/sinks/row_sink.hpp"

namespace cborseek::arrow {

// Gives a batch of columns for each chunk, as one row. A misfit gives a row of eight zeros and its
// path instead, at its record's position.
class ColumnSink final : public OrderedSink {
 public:
  // `row` is a struct, with a child for each column of any selection. That must outlive the sink.
  ColumnSink(const Selection& selection, ColumnType row)
      : OrderedSink(UINT64_MAX, 2 * kChunkOutput), selection_(selection), row_(std::move(row)) {}

  const FieldSet& fields() const override { return selection_.fields; }

  // The batch of rows that stand alone, whose records have these positions.
  Rows convert(ByteView rows, std::span<const double> positions) const;

 private:
  void fill(Matches& matches, Rows& rows) override;

  const Selection& selection_;
  const ColumnType row_;
};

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

}  // namespace cborseek::arrow
