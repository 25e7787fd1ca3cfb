#include "query/run/relay.hpp"

namespace cborseek {

Round Relay::feed(size_t pieces, const std::function<Rows(size_t)>& pieceAt,
                  std::exception_ptr& failure) {
  std::vector<std::unique_ptr<Seat>> seats(workers_.threads);
  std::vector<std::exception_ptr> failures(pieces);
  workers_.forEach(pieces, [&](size_t piece, size_t number) {
    std::unique_ptr<Seat>& seat = seats[number];
    if (!seat) seat = std::make_unique<Seat>(Seat{sink_.intake(), Watch(watch_.rules())});
    if (!layouts_[number]) layouts_[number] = std::make_unique<Layouts>(0);
    try {
      feedPiece(pieceAt(piece), {piece, pieces_ + piece}, *seat, *layouts_[number]);
    } catch (const Error&) {
      failures[piece] = std::current_exception();
      // A failure may leave an intake in any state.
      seat->intake = sink_.intake();
    }
  });
  pieces_ += pieces;

  const auto failed =
      std::ranges::find_if(failures, [](const auto& one) { return one != nullptr; });
  failure = failed != failures.end() ? *failed : nullptr;
  for (const std::unique_ptr<Seat>& seat : seats) {
    if (!seat) continue;
    watch_.merge(seat->watch);
    if (!failure) seat->intake->merge();
  }
  return sink_.drain(static_cast<size_t>(failed - failures.begin()) + 1);
}

void Relay::feedPiece(const Rows& rows, Turn turn, Seat& seat, Layouts& layouts) const {
  std::vector<Pick> picks;
  picks.reserve(rows.size());
  for (size_t row = 0; row < rows.size(); ++row) {
    const size_t size = rows[row].size();
    picks.push_back({rows.positions[row], rows.ends[row] - size,
                     static_cast<uint32_t>(std::min<size_t>(size, Pick::kLargest)), 0});
  }

  BytesResolver resolver(rows.bytes.view(), limits);
  Feeder feeder(*resolver, layouts, {.structuralTags = structuralTags}, sink_.fields(), seat.watch);
  seat.watch.startChunk(turn.scanned);
  seat.intake->startChunk(turn);
  try {
    // The piece is in memory already, so an intake that would rather pause goes on.
    for (std::span<const Pick> left = picks; !left.empty();)
      left = left.subspan(feeder.feed(left, *seat.intake).value_or(left.size()));
  } catch (Error& error) {
    // An offset among these rows would say nothing of the file.
    if (std::exchange(error.offset, std::nullopt)) error.item = feeder.batch().blamed;
    throw;
  }
  seat.intake->endChunk();
}

}  // namespace cborseek
