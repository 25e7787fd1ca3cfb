#include "formats/print/text_sink.hpp"

namespace cborseek::print {

class TextSink::TextIntake final : public PieceIntake {
 public:
  explicit TextIntake(TextSink& sink)
      : PieceIntake(sink), sink_(sink), writer_(text_, sink.options_) {}

  std::optional<Row> take(Vectors& matches) override {
    // The writer has one buffer for life, so the piece lends it its own.
    std::swap(text_, piece().bytes);
    try {
      const std::optional<Row> last = print(matches);
      handBack();
      return last;
    } catch (...) {
      handBack();
      throw;
    }
  }

 private:
  std::optional<Row> print(Vectors& matches) {
    Batch& batch = matches.batch();
    Rows& rows = piece();
    for (const Row row : matches.rows()) {
      if (sink_.projection_.columns) printColumns(matches, row);
      else writer_.print(batch, row);
      rows.positions.push_back(batch[row].position);
      rows.ends.push_back(text_.size());
      if (text_.size() >= kChunkOutput) return row;
    }
    return {};
  }

  void printColumns(Vectors& matches, Row row) {
    row_.truncate(0);
    appendRow(sink_.projection_, matches, row, row_);
    Limits limits = matches.batch().resolver().limits();
    ++limits.maxDepth;
    BytesResolver resolver(row_.bytes.view(), limits);
    try {
      writer_.print(*resolver, {});
    } catch (Error& error) {
      error.offset = matches.batch()[row].offset;
      throw;
    }
  }

  void handBack() {
    std::swap(text_, piece().bytes);
    const Losses losses = writer_.takeLosses();
    if (losses.replacedStrings == 0 && losses.omittedFields.empty()) return;
    const std::scoped_lock lock(sink_.mutex_);
    sink_.pending_[chunk()].add(losses);
  }

  TextSink& sink_;
  Buffer text_;
  RecordWriter writer_;
  Rows row_;
};

std::unique_ptr<Sink::Intake> TextSink::intake() { return std::make_unique<TextIntake>(*this); }

Round TextSink::drain(size_t chunks) {
  for (const auto& [chunk, losses] : std::exchange(pending_, {})) {
    if (chunk < chunks) losses_.add(losses);
  }
  return OrderedSink::drain(chunks);
}

void TextSink::report(Report& report) const { losses_.append(report.add("losses")); }

}  // namespace cborseek::print
