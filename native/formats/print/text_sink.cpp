#include "formats/print/text_sink.hpp"

namespace cborseek::print {

class TextSink::TextIntake final : public PieceIntake {
 public:
  explicit TextIntake(TextSink& sink)
      : PieceIntake(sink), sink_(sink), writer_(text_, sink.options_) {}

  std::optional<Row> take(Vectors& matches) override {
    // The writer always prints to the same buffer, so the piece's buffer is swapped into it.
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
    if (sink_.projection_.columns) return printColumns(matches);
    for (const Row row : matches.rows()) {
      writer_.print(matches.batch(), row);
      if (endRow(matches.batch()[row].position)) return row;
    }
    return {};
  }

  // The rows are made first, and then printed as any records are.
  std::optional<Row> printColumns(Vectors& matches) {
    Batch& batch = matches.batch();
    rows_.truncate(0);
    std::exception_ptr failure;
    try {
      for (const Row row : matches.rows()) {
        if (rows_.bytes.size() < kChunkOutput) appendRow(sink_.projection_, matches, row, rows_);
      }
    } catch (const Error&) {
      failure = std::current_exception();
    }
    const uint64_t failedAt = batch.blamed;
    // A layout is compared in steps that may reach past the last row.
    std::memset(rows_.bytes.extend(2 * Cell::kSlack), 0, 2 * Cell::kSlack);

    Limits limits = batch.resolver().limits();
    ++limits.maxDepth;
    BytesResolver resolver(rows_.bytes.view(), limits);
    for (size_t index = 0; index < rows_.size(); ++index) {
      const Row row = matches.rows()[index];
      const uint64_t item = rows_.ends[index] - rows_[index].size();
      resolver->enter(item);
      try {
        writer_.printItem(*resolver, item);
      } catch (Error& error) {
        error.offset = batch.enter(row).offset;
        throw;
      }
      if (endRow(batch[row].position)) return row;
    }
    batch.blamed = failedAt;
    if (failure) std::rethrow_exception(failure);
    const bool isCut = rows_.size() < matches.rows().size();
    return isCut ? std::optional(matches.rows()[rows_.size() - 1]) : std::nullopt;
  }

  // Returns whether the piece is full.
  bool endRow(uint64_t position) {
    piece().positions.push_back(position);
    piece().ends.push_back(text_.size());
    return text_.size() >= kChunkOutput;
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
  Rows rows_;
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
