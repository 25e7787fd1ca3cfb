#include "storage/zstd/compressed_source.hpp"

namespace cborseek::zstd {

CompressedSource::CompressedSource(std::shared_ptr<const Source> file, Frames frames)
    : file_(std::move(file)), frames_(std::move(frames)), large_(*file_, frames_, cache_) {
  file_->watch(file_->size());
  file_->check();
}

Window CompressedSource::join(Span span, bool stable) const {
  if (span.size() == 0) return {{}, span.begin, nullptr};
  return joinWindows(span, [&](uint64_t offset) { return pieceAt(offset, stable); });
}

void CompressedSource::want(Span span) const {
  const SeekTable& table = frames_.table;
  span.end = std::min(span.end, size());
  if (span.begin >= span.end) return;
  table.loadFor(span);
  file_->want({table.stored(table.frameAt(span.begin)).begin,
               table.stored(table.frameAt(span.end - 1)).end});
}

Window CompressedSource::pieceAt(uint64_t offset, bool stable) const {
  const size_t frame = frames_.table.frameAt(offset);
  const Span content = frames_.table.content(frame);
  const bool whole =
      content.size() <= kLargestWholeFrame && !(frames_.cut && frame + 1 == frames_.table.frames());
  const uint64_t begin =
      whole ? content.begin : offset - (offset - content.begin) % LargeFrames::kPieceSize;
  Piece piece = whole ? cache_.find(begin) : large_.piece(frame, begin);
  if (!piece) piece = decodeWhole(frame, stable);
  const ByteView bytes = piece->view();
  return {bytes, begin, std::move(piece)};
}

Piece CompressedSource::decodeWhole(size_t frame, bool stable) const {
  const Span stored = frames_.table.stored(frame);
  const Span content = frames_.table.content(frame);
  // What is far longer than its content is mostly no frame, and not worth a copy.
  const bool copied = stable && stored.size() <= 2 * kLargestWholeFrame;
  const Window window = copied ? file_->stableWindow(stored, 0) : file_->window(stored);
  const ByteView bytes = window.bytes.subspan(stored.begin - window.begin, stored.size());
  // Entropy-coded streams are read from their ends, which the processor does not foresee.
  for (size_t at = 0; at < std::min<size_t>(bytes.size(), 2048); at += 64) prefetch(&bytes[at]);

  auto piece = std::make_shared<Buffer>();
  Decoder decoder = takeDecoder();
  const std::optional<Fault> fault = decoder.decode(
      bytes, {piece->extend(content.size()), content.size()}, frames_.table.checksum(frame));
  {
    const std::scoped_lock lock(idleMutex_);
    idle_.push_back(std::move(decoder));
  }
  if (fault) failFrame(*file_, stored, content.begin, *fault);
  cache_.add(content.begin, piece);
  return piece;
}

Decoder CompressedSource::takeDecoder() const {
  const std::scoped_lock lock(idleMutex_);
  if (idle_.empty()) return {};
  Decoder decoder = std::move(idle_.back());
  idle_.pop_back();
  return decoder;
}

std::vector<Span> CompressedSource::findLosses(Progress& progress) const {
  std::vector<Span> losses;
  for (uint64_t offset = 0; offset < size();) {
    progress.report(offset);
    try {
      offset += pieceAt(offset, true).bytes.size();
    } catch (const Error& error) {
      if (error.code != code::kBadCompression) throw;
      const Span lost = lostFrom(error.offset.value_or(offset));
      if (losses.empty() || losses.back().end != lost.begin) losses.push_back(lost);
      offset = losses.back().end = lost.end;
    }
  }
  return losses;
}

bool CompressedSource::checksItself() const {
  constexpr uint64_t kDescriptorAt = 4;
  constexpr uint8_t kHasChecksum = 4;
  if (!seekable() || size() == 0) return false;
  Reader in(*file_);
  // Of the last frame, which opening reads anyway.
  const uint64_t descriptor =
      frames_.table.stored(frames_.table.frameAt(size() - 1)).begin + kDescriptorAt;
  return frames_.table.checksum(0) ||
         (in.contains(descriptor, 1) && (in.byte(descriptor) & kHasChecksum) != 0);
}

std::optional<Error> CompressedSource::cut() const {
  if (!frames_.cut) return {};
  return Error(code::kTruncated,
               "the file ends inside a zstd frame; `cborseek recover` keeps the whole records",
               size());
}

}  // namespace cborseek::zstd
