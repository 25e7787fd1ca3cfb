#pragma once

#include <map>
#include <mutex>

#include "query/sink.hpp"

namespace cborseek {

// Gives what it makes of each chunk in the scan's order. It ends a round when that fills
// `roundOutput`, or when it has some and the round has read as much again as those before it, so
// that rows come soon and a slow consumer holds the scan back.
class OrderedSink : public Sink {
 public:
  OrderedSink(uint64_t limit, uint64_t roundOutput) : left_(limit), roundOutput_(roundOutput) {}

  Round drain(size_t chunks) override;
  bool satisfied() const override { return left_ == 0; }

 protected:
  // Only large records or references that expand make a chunk's output outgrow this.
  static constexpr uint64_t kChunkOutput = uint64_t{4} << 20;

  // Fills the piece of one chunk after another.
  class PieceIntake : public Intake {
   public:
    explicit PieceIntake(OrderedSink& sink) : sink_(sink) {}

    void startChunk(Turn turn) override;
    bool endChunk() override;

   protected:
    // Its rows count even after a failure.
    Rows& piece() { return *piece_; }
    size_t chunk() const { return turn_.number; }
    bool isFull() const {
      return piece_->size() >= sink_.left_ || piece_->bytes.size() >= kChunkOutput;
    }

   private:
    OrderedSink& sink_;
    Turn turn_;
    Rows* piece_ = nullptr;
  };

  std::mutex mutex_;

 private:
  uint64_t left_;
  const uint64_t roundOutput_;

  // The rows of each chunk of this round, and how many and how large they are.
  std::map<size_t, Rows> pieces_;
  uint64_t count_ = 0;
  uint64_t output_ = 0;
  // The size of the last piece, which spares the next its growing.
  uint64_t lastBytes_ = 0;
  // What the scan has read so far, and had read before this round.
  uint64_t scanned_ = 0;
  uint64_t scannedBefore_ = 0;
};

}  // namespace cborseek
