#pragma once

#include "query/sinks/row_sink.hpp"

namespace cborseek {

// The rows of some sorted matches. A scan reads their records in file order, so that it visits
// each file and each compressed frame once, and the slab then gives them in their own order.
class Slab final : public Sink {
 public:
  // `picks` are in the order of the rows. `projection` must outlive the slab.
  Slab(std::vector<Pick> picks, const Projection& projection);

  // The picks, in file order.
  std::span<Pick> picks() { return picks_; }

  const FieldSet& fields() const override { return projection_.fields; }
  std::unique_ptr<Intake> intake() override;

  // Call these only after the scan.
  size_t held() const override { return rows_.size() - given_; }
  // The ranks of the next rows, in pieces that threads can copy side by side.
  std::vector<Span> nextPieces();
  Rows copy(Span ranks) const;

 private:
  class SlabIntake;

  struct Stored {
    uint64_t position;
    // Null until its record has been read.
    const uint8_t* bytes = nullptr;
    uint64_t size = 0;
  };

  const Projection& projection_;
  std::vector<Pick> picks_;
  // The rank of each pick.
  std::vector<uint32_t> ranks_;
  // By rank.
  std::vector<Stored> rows_;
  size_t given_ = 0;
  std::mutex mutex_;
  std::vector<Buffer> buffers_;
};

}  // namespace cborseek
