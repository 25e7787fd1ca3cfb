#include "formats/arrow/column_sink.hpp"

namespace cborseek::arrow {

class ColumnSink::ColumnIntake final : public PieceIntake {
 public:
  explicit ColumnIntake(ColumnSink& sink)
      : PieceIntake(sink), sink_(sink), columns_(sink.row_, sink.times_) {}

  void startChunk(Turn turn) override {
    PieceIntake::startChunk(turn);
    columns_.clear();
    fits_ = true;
  }

  std::optional<Row> take(Vectors& matches) override {
    const Selection& rows = matches.rows();
    if (!fits_) return rows[0];
    try {
      return sink_.projection_.columns ? takeColumns(matches) : takeRecords(matches);
    } catch (const Misfit& misfit) {
      fits_ = false;
      const std::scoped_lock lock(sink_.mutex_);
      sink_.misfits_[chunk()] = {misfit.path, matches.batch().blamed};
      return rows[0];
    }
  }

  bool endChunk() override {
    if (fits_ && columns_.length() != 0) {
      columns_.write(piece().bytes);
      piece().endRow(0);
    }
    return PieceIntake::endChunk();
  }

 private:
  std::optional<Row> takeColumns(Vectors& matches) {
    size_t number = 0;
    for (const auto& [name, field] : *sink_.projection_.columns) {
      try {
        columns_.child(number++).add(matches, field);
      } catch (Misfit& misfit) {
        misfit.path = name + (misfit.path.empty() ? "" : ".") + misfit.path;
        throw;
      }
    }
    const Selection& rows = matches.rows();
    columns_.endRows(rows.size());
    return columns_.bytes() < kChunkOutput ? std::nullopt : std::optional(rows[rows.size() - 1]);
  }

  std::optional<Row> takeRecords(Vectors& matches) {
    constexpr uint64_t kRowsPerWeighing = 32;
    for (const Row row : matches.rows()) {
      FieldReader& reader = matches.open(row);
      const Place record = matches.batch().enter(row);
      if (reader.open(record).kind != Kind::Map) throw Misfit();
      columns_.add(reader, record);
      if (columns_.length() % kRowsPerWeighing == 0 && columns_.bytes() >= kChunkOutput) return row;
    }
    return {};
  }

  ColumnSink& sink_;
  Column columns_;
  bool fits_ = true;
};

std::unique_ptr<Sink::Intake> ColumnSink::intake() { return std::make_unique<ColumnIntake>(*this); }

Round ColumnSink::drain(size_t chunks) {
  const auto misfits = std::exchange(misfits_, {});
  if (!misfits.empty() && misfits.begin()->first < chunks) {
    chunks = misfits.begin()->first;
    misfit_ = misfits.begin()->second;
  }
  return OrderedSink::drain(chunks);
}

void ColumnSink::report(Report& report) const {
  if (!misfit_) return;
  Report misfit(report.add("misfit"));
  appendBytes(misfit.add("path"), asBytes(misfit_->path));
  misfit.add("position", misfit_->position);
}

}  // namespace cborseek::arrow
