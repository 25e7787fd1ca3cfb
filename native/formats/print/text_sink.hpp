#pragma once

#include "formats/print/record_writer.hpp"
#include "query/sinks/profile_sink.hpp"

namespace cborseek::print {

// Prints each row, on the scan's threads. A grid has its columns already, and gets no header.
class TextSink final : public OrderedSink {
 public:
  TextSink(Projection projection, PrintOptions options)
      : OrderedSink(UINT64_MAX, kChunkOutput),
        projection_(std::move(projection)),
        options_(std::move(options)) {}

  const FieldSet& fields() const override { return projection_.fields; }
  std::unique_ptr<Intake> intake() override;
  Round drain(size_t chunks) override;
  void report(Report& report) const override;

 private:
  class TextIntake;

  const Projection projection_;
  const PrintOptions options_;
  // This round's losses by chunk, and the losses of the rows already returned.
  std::map<size_t, Losses> pending_;
  Losses losses_;
};

// Finds the columns that CSV needs for the rows.
class HeaderSink final : public ProfileSink {
 public:
  explicit HeaderSink(Projection projection)
      : ProfileSink(std::move(projection), Grid::kScope, Wanted::Paths) {}

  void report(Report& report) const override {
    report.add("rows", rows());
    report.addTexts("columns", Grid::columnsOf(profile(), Grid::Style::Csv));
  }
};

}  // namespace cborseek::print
