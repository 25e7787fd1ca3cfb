#include "query/column_reader.hpp"

namespace cborseek {

const ColumnUse* ColumnReader::open(const Chunk& chunk) {
  if (summaries_ != chunk.summaries || stripe_ != chunk.stripe) {
    summaries_ = chunk.summaries;
    stripe_ = chunk.stripe;
    tests_.clear();
    columns_.clear();
    use_.emplace(summaries_->stripes()[stripe_], filter_, &sunk_);
  }
  block_ = 0;
  const bool isLoaded = use_ && (chunk.verdict != Verdict::Maybe || load(use_->tested)) &&
                        (chunk.route != Route::Columns || (use_->sunk && load(*use_->sunk)));
  return isLoaded ? &*use_ : nullptr;
}

bool ColumnReader::load(const std::vector<ColumnUse::Field>& fields) {
  return std::ranges::all_of(fields, [&](const ColumnUse::Field& field) {
    const auto [column, isNew] = columns_.try_emplace(field.piece);
    if (isNew) {
      column->second = field.piece != nullptr
                           ? summaries_->column(stripe_, *field.piece)
                           : StoredColumn::ofMissing(summaries_->stripes()[stripe_].blocks);
    }
    return column->second != nullptr;
  });
}

size_t ColumnReader::start(Batch& batch, Resolver& resolver, Span positions) {
  const std::vector<Block>& blocks = summaries_->stripes()[stripe_].blocks;
  while (blocks.at(block_).items.end <= positions.begin) ++block_;
  const Span items = blocks[block_].items;
  first_ = positions.begin - items.begin;
  const uint64_t end = std::min({positions.end, items.end, positions.begin + kBatchRows});
  batch.startStored(resolver, *this, {part_.first + positions.begin, part_.first + end});
  started_ += batch.size();
  return batch.size();
}

bool ColumnReader::sift(Selection& rows) {
  if (!use_) return false;
  bool isSettled = true;
  for (const Condition* condition : use_->conditions) {
    if (!condition->testsValues() || filter_.fields.roleOf(condition->field)) {
      isSettled = false;
      continue;
    }
    auto test = tests_.find(condition);
    if (test == tests_.end()) {
      const auto field =
          std::ranges::find(use_->tested, condition->field, &ColumnUse::Field::number);
      test = tests_.try_emplace(condition, *condition, *columns_.at(field->piece)).first;
    }
    isSettled &= test->second.narrow(block_, first_, rows);
  }
  return isSettled;
}

bool ColumnReader::isOutpaced() const {
  // A watch reads its first 2,000 records, to compare their keys.
  constexpr uint64_t kFew = 4096;
  constexpr uint64_t kCostOfSeek = 8;
  return read_ > kFew + started_ / kCostOfSeek;
}

void ColumnReader::fill(Vectors& vectors) {
  if (!use_) return;
  const bool isTested = &vectors.fields() == &filter_.fields || !use_->sunk;
  for (const auto& [number, source, piece] : isTested ? use_->tested : *use_->sunk) {
    const StoredColumn& column = *columns_.at(piece);
    vectors.fillStored(number, column.coding(), [&](Cell* cells, ValueCode* codes) {
      column.fill(block_, first_, vectors.rows(), cells, codes);
    });
    if (vectors.fields().roleOf(number)) vectors.deriveRole(number, source.hint, source.isSole);
  }
}

Span ColumnReader::locate(uint64_t position, bool isRead) {
  if (!navigator_) navigator_ = std::make_unique<Navigator>(part_.snapshot);
  read_ += isRead ? 1 : 0;
  return navigator_->locate(position - part_.first);
}

}  // namespace cborseek
