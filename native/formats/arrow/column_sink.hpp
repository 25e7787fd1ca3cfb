#pragma once

#include "formats/arrow/column.hpp"
#include "query/sinks/row_sink.hpp"

namespace cborseek::arrow {

// Gives a batch of columns for each chunk, as one row. A value that does not fit ends the output
// before its chunk, and is reported.
class ColumnSink final : public OrderedSink {
 public:
  // `row` is a struct, with a child for each column of any projection. `times` must outlive it.
  ColumnSink(Projection projection, ColumnType row, const TimeRules& times)
      : OrderedSink(UINT64_MAX, 2 * kChunkOutput),
        projection_(std::move(projection)),
        row_(std::move(row)),
        times_(times) {}

  const FieldSet& fields() const override { return projection_.fields; }
  Appetite appetite() const override {
    return projection_.columns ? Appetite::CellsInOrder : Appetite::Records;
  }
  std::unique_ptr<Intake> intake() override;
  Round drain(size_t chunks) override;
  bool satisfied() const override { return misfit_.has_value(); }
  void report(Report& report) const override;

 private:
  class ColumnIntake;

  struct PlacedMisfit {
    std::string path;
    uint64_t position;
  };

  const Projection projection_;
  const ColumnType row_;
  const TimeRules& times_;
  // This round's misfits by chunk, and the first misfit overall.
  std::map<size_t, PlacedMisfit> misfits_;
  std::optional<PlacedMisfit> misfit_;
};

}  // namespace cborseek::arrow
