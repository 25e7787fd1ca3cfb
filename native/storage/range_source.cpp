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

void RangeSource::add(uint64_t offset, Buffer bytes) {
  if (offset > size_ || bytes.size() > size_ - offset)
    throw std::out_of_range("a piece lies past the file");
  const std::scoped_lock lock(mutex_);
  pieces_[offset] = std::make_shared<const Buffer>(std::move(bytes));
}

void RangeSource::drop(uint64_t offset) {
  const std::scoped_lock lock(mutex_);
  pieces_.erase(offset);
}

}  // namespace cborseek
