#include "query/sinks/ordered_sink.hpp"

namespace cborseek {
namespace {

constexpr uint64_t kLongestRound = uint64_t{256} << 20;
// What a row takes beside its bytes: its position and its end.
constexpr uint64_t kRowOverhead = 16;

}  // namespace

void OrderedSink::PieceIntake::startChunk(Turn turn) {
  const std::scoped_lock lock(sink_.mutex_);
  turn_ = turn;
  piece_ = &sink_.pieces_[turn.number];
  piece_->bytes.room(sink_.lastBytes_ + sink_.lastBytes_ / 8);
}

bool OrderedSink::PieceIntake::endChunk() {
  const std::scoped_lock lock(sink_.mutex_);
  sink_.count_ += piece_->size();
  sink_.lastBytes_ = std::min<uint64_t>(piece_->bytes.size(), kChunkOutput);
  sink_.output_ += piece_->bytes.size() + kRowOverhead * piece_->size();
  if (piece_->size() == 0) sink_.pieces_.erase(turn_.number);
  sink_.scanned_ = std::max(sink_.scanned_, turn_.scanned);
  const bool isLongEnough =
      sink_.scanned_ - sink_.scannedBefore_ >= std::min(sink_.scannedBefore_, kLongestRound);
  return sink_.count_ < sink_.left_ && sink_.output_ < sink_.roundOutput_ &&
         (sink_.count_ == 0 || !isLongEnough);
}

Round OrderedSink::drain(size_t chunks) {
  Round round;
  for (auto& [number, piece] : std::exchange(pieces_, {})) {
    piece.truncate(number < chunks ? std::min<uint64_t>(piece.size(), left_) : 0);
    left_ -= piece.size();
    if (piece.size() != 0) round.push_back(std::move(piece));
  }
  count_ = output_ = 0;
  scannedBefore_ = scanned_;
  return round;
}

}  // namespace cborseek
