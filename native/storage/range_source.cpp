#include "storage/range_source.hpp"

namespace cborseek {

Window RangeSource::window(Span span) const {
  if (span.size() == 0) return {{}, span.begin, nullptr};
  return joinWindows(span, [&](uint64_t offset) { return pieceAt({offset, span.end}); });
}

Window RangeSource::pieceAt(Span span) const {
  const std::scoped_lock lock(mutex_);
  if (auto piece = pieces_.upper_bound(span.begin); piece != pieces_.begin()) {
    const auto& [begin, bytes] = *--piece;
    if (span.begin - begin < bytes->size()) return {bytes->view(), begin, bytes};
  }
  want(span);
  throw NotFetched();
}

void RangeSource::want(Span span) const {
  span.end = std::min(span.end, size_);
  if (span.begin < span.end && std::this_thread::get_id() == owner_) wanted_.push_back(span);
}

void RangeSource::fill(Span piece, uint64_t offset, ByteView bytes) {
  Buffer& filled = coming_[piece.begin];
  if (piece.begin > piece.end || piece.end > size_ || offset < piece.begin || offset > piece.end ||
      offset - piece.begin > filled.size() || bytes.size() > piece.end - offset)
    throw std::out_of_range("bytes lie outside their piece");
  filled.truncate(offset - piece.begin);
  filled.room(piece.end - offset);
  filled.append(bytes);
}

void RangeSource::finish(Span piece) {
  auto filled = coming_.extract(piece.begin);
  if (!filled || filled.mapped().size() != piece.size())
    throw std::out_of_range("a piece is not whole");
  const std::scoped_lock lock(mutex_);
  pieces_[piece.begin] = std::make_shared<const Buffer>(std::move(filled.mapped()));
}

void RangeSource::drop(uint64_t offset) {
  coming_.erase(offset);
  const std::scoped_lock lock(mutex_);
  pieces_.erase(offset);
}

}  // namespace cborseek
