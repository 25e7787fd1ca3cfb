#include "query/order/slab.hpp"

namespace cborseek {

class Slab::SlabIntake final : public Intake {
 public:
  explicit SlabIntake(Slab& slab) : slab_(slab) {}

  std::optional<Row> take(Vectors& matches) override {
    for (const Row row : matches.rows()) appendRow(slab_.projection_, matches, row, rows_);
    return {};
  }

  // A chunk is a run of the picks.
  bool endChunk() override {
    const std::span<const Pick> picks = slab_.picks_;
    const auto first = static_cast<size_t>(
        std::ranges::lower_bound(picks, rows_.positions[0], {}, &Pick::position) - picks.begin());
    Buffer kept(rows_.bytes.view());
    for (size_t row = 0; row < rows_.size(); ++row) {
      Stored& stored = slab_.rows_[slab_.ranks_[first + row]];
      stored.size = rows_[row].size();
      stored.bytes = kept.data() + rows_.ends[row] - stored.size;
    }
    rows_.truncate(0);
    const std::scoped_lock lock(slab_.mutex_);
    slab_.buffers_.push_back(std::move(kept));
    return true;
  }

 private:
  Slab& slab_;
  Rows rows_;
};

Slab::Slab(std::vector<Pick> picks, const Projection& projection) : projection_(projection) {
  std::vector<std::pair<uint64_t, uint32_t>> inFileOrder;
  inFileOrder.reserve(picks.size());
  rows_.reserve(picks.size());
  for (const Pick& pick : picks) {
    inFileOrder.emplace_back(pick.position, rows_.size());
    rows_.push_back({pick.position});
  }
  std::ranges::sort(inFileOrder, {}, [](const auto& entry) { return entry.first; });
  picks_.reserve(picks.size());
  ranks_.reserve(picks.size());
  for (const auto& [position, rank] : inFileOrder) {
    picks_.push_back(picks[rank]);
    ranks_.push_back(rank);
  }
}

std::unique_ptr<Sink::Intake> Slab::intake() { return std::make_unique<SlabIntake>(*this); }

std::vector<Span> Slab::nextPieces() {
  constexpr uint64_t kPieceBytes = uint64_t{256} << 10;
  constexpr size_t kPiecesInRound = 16;
  std::vector<Span> pieces;
  while (given_ < rows_.size() && pieces.size() < kPiecesInRound) {
    const size_t first = given_;
    for (uint64_t bytes = 0; given_ < rows_.size() && bytes < kPieceBytes; ++given_) {
      if (rows_[given_].bytes == nullptr)
        throw Error(code::kFileChanged, "the file has lost records since they were sorted");
      bytes += rows_[given_].size + sizeof(Stored);
    }
    pieces.push_back({first, given_});
  }
  return pieces;
}

Rows Slab::copy(Span ranks) const {
  constexpr size_t kAhead = 8;
  Rows rows;
  for (size_t rank = ranks.begin; rank < ranks.end; ++rank) {
    const Stored& later = rows_[std::min<size_t>(rank + kAhead, ranks.end - 1)];
    prefetchWithin({later.bytes, later.size}, {0, 512});
    rows.bytes.append(ByteView(rows_[rank].bytes, rows_[rank].size));
    rows.endRow(rows_[rank].position);
  }
  return rows;
}

}  // namespace cborseek
