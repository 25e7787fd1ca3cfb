#include "storage/zstd/large_frames.hpp"

#include "base/error.hpp"

namespace cborseek::zstd {

void failFrame(const Source& file, Span stored, uint64_t offset, Fault fault) {
  file.check();
  throw Error(code::kBadCompression,
              "the zstd frame at byte " + std::to_string(stored.begin) +
                  " of the file cannot be decompressed: " + fault.reason,
              offset);
}

Piece LargeFrames::piece(size_t frame, uint64_t offset) {
  for (;;) {
    throwKnownLoss(frame, offset);
    if (Piece cached = cacheFor(offset).find(offset)) return cached;

    // One piece a turn, so that a thread which wants a nearer one finds it still cached.
    const std::shared_ptr<Stream> stream = streamFor(frame, offset);
    const std::scoped_lock turn(stream->turn);
    const uint64_t next = stream->next;
    if (next > offset) continue;
    Piece piece = advance(*stream);
    if (piece && next == offset) return piece;
  }
}

// The one that has the least way to go.
std::shared_ptr<LargeFrames::Stream> LargeFrames::streamFor(size_t frame, uint64_t offset) {
  const std::scoped_lock lock(mutex_);
  const auto distance = [&](const std::shared_ptr<Stream>& stream) {
    return stream->frame == frame && stream->next <= offset ? offset - stream->next : UINT64_MAX;
  };
  const auto nearest = std::ranges::min_element(newestFirst_, {}, distance);
  if (nearest != newestFirst_.end() && distance(*nearest) != UINT64_MAX) {
    newestFirst_.splice(newestFirst_.begin(), newestFirst_, nearest);
    return newestFirst_.front();
  }
  if (newestFirst_.size() == kMostStreams) newestFirst_.pop_back();
  return newestFirst_.emplace_front(std::make_shared<Stream>(file_, frames_.table, frame));
}

// Nothing at a fault, which it records.
Piece LargeFrames::advance(Stream& stream) {
  const Span content = frames_.table.content(stream.frame);
  const uint64_t offset = stream.next;
  const size_t size = std::min(kPieceSize, content.end - offset);
  const bool last = offset + size == content.end;
  const bool cut = frames_.cut && stream.frame + 1 == frames_.table.frames();

  auto piece = std::make_shared<Buffer>();
  try {
    const bool filled = stream.decoding.read({piece->extend(size), size}) == size;
    if (filled && last && !cut) stream.decoding.finish(frames_.table.checksum(stream.frame));
    if (filled && !stream.decoding.fault()) {
      cacheFor(offset).add(offset, piece);
      moveOn(stream, last ? kSpent : offset + size);
      return piece;
    }
  } catch (...) {
    moveOn(stream, kSpent);
    throw;
  }

  moveOn(stream, kSpent);
  const Fault fault = stream.decoding.fault().value_or(kWrongSize);
  const std::scoped_lock lock(mutex_);
  losses_.try_emplace(stream.frame, Loss{fault.inChecksum ? content.begin : offset, fault});
  return nullptr;
}

void LargeFrames::moveOn(Stream& stream, uint64_t next) {
  const std::scoped_lock lock(mutex_);
  stream.next = next;
  newestFirst_.remove_if([](const std::shared_ptr<Stream>& kept) { return kept->next == kSpent; });
}

void LargeFrames::throwKnownLoss(size_t frame, uint64_t offset) {
  const std::scoped_lock lock(mutex_);
  const auto loss = losses_.find(frame);
  if (loss != losses_.end() && offset >= loss->second.from)
    failFrame(file_, frames_.table.stored(frame), loss->second.from, loss->second.fault);
}

}  // namespace cborseek::zstd
