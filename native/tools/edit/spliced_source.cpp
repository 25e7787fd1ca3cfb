#include "tools/edit/spliced_source.hpp"

namespace cborseek {

Window SplicedSource::window(Span span) const {
  onRead_(span.begin);
  if (span.size() == 0) return {{}, span.begin, nullptr};
  Window piece = pieceAt(span.begin);
  if (piece.bytes.size() >= span.size()) return piece;

  auto joined = std::make_shared<Buffer>(piece.bytes);
  while (joined->size() < span.size()) {
    piece = pieceAt(span.begin + joined->size());
    joined->append(
        piece.bytes.first(std::min<uint64_t>(piece.bytes.size(), span.size() - joined->size())));
  }
  return {joined->view(), span.begin, joined};
}

// At least one byte from `offset` on, all from the same place.
Window SplicedSource::pieceAt(uint64_t offset) const {
  const std::vector<Splices::Splice>& list = splices_.list;
  const auto next = std::ranges::upper_bound(list, offset, {}, &Splices::Splice::end);

  Span from{offset, next == list.end() ? end_ : next->removed.begin};
  if (next != list.end() && next->end - offset <= next->inserted.size()) {
    from = {next->inserted.end - (next->end - offset), next->inserted.end};
    if (!next->moved) return {splices_.bytes.view().subspan(from.begin, from.size()), offset, {}};
  } else if (next != list.begin()) {
    from.begin = next[-1].removed.end + (offset - next[-1].end);
  }

  // Read and not mapped, so that a pass over a large file does not stay resident.
  const uint64_t ahead = std::min(from.size(), StableSource::kScan);
  const Window stored = stored_.stableWindow({from.begin, from.begin + 1}, ahead);
  const ByteView rest = stored.bytes.subspan(from.begin - stored.begin);
  return {rest.first(std::min<uint64_t>(rest.size(), from.size())), offset, stored.owner};
}

}  // namespace cborseek
