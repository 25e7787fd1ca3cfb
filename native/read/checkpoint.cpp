#include "read/checkpoint.hpp"

#include "base/xxh3.hpp"
#include "index/stripe/packing.hpp"
#include "read/side_files.hpp"

namespace cborseek {
namespace {

// Calls `take(entry, piecesAt)` for each entry, up to the first that is torn, damaged, or left over
// from a longer one that was written over, or until it returns false.
template <class Take>
void forEachEntry(const Source& stored, Take take) {
  const StableSource stable(stored, 2 * StableSource::kPeek);
  Reader in(stable);
  Buffer bytes;
  uint64_t previous = 0;
  for (uint64_t at = kCheckpointMagic.size(); at < in.end();) {
    CheckpointEntry entry;
    uint64_t piecesAt = 0;
    try {
      if (previous == 0 && asText(in.read(0, at)) != kCheckpointMagic) return;
      const std::optional<Span> span = byteStringAt(in, at);
      if (!span) return;
      bytes.clear();
      in.appendTo(bytes, *span);
      entry = CheckpointEntry::unpack(bytes.view());
      at = piecesAt = span->end;
      for (const CheckpointEntry::Piece& piece : entry.pieces) {
        in.require(at, piece.size);
        at += piece.size;
      }
    } catch (const Error&) {
      return;
    }
    if (entry.previous != std::exchange(previous, ownHashOf(bytes.view()))) return;
    if (!take(entry, piecesAt)) return;
  }
}

}  // namespace

std::shared_ptr<const Checkpoint> Checkpoint::find(const std::string& path, const Source& log) {
  const File* file = log.plainFile();
  if (file == nullptr) return nullptr;
  const std::shared_ptr<const File> side = openCheckpoint(*file, path);
  return side ? read(std::make_shared<FileSource>(side, FileSource::Mode::Read), log) : nullptr;
}

std::shared_ptr<const Checkpoint> Checkpoint::read(const std::shared_ptr<const Source>& stored,
                                                   const Source& log) {
  const StableSource stable(log, 0);
  Reader data(stable);
  std::vector<std::pair<Probes, uint64_t>> ends;
  // Entries are applied as they are read, since holding them all costs more than a rare second
  // pass.
  const auto loadUpTo = [&](uint64_t end) {
    std::shared_ptr<Checkpoint> checkpoint;
    ends.clear();
    forEachEntry(*stored, [&](const CheckpointEntry& entry, uint64_t piecesAt) {
      if (entry.end > end) return false;
      if (!checkpoint) checkpoint = std::make_shared<Checkpoint>(stored, entry.stride);
      checkpoint->apply(entry, piecesAt);
      ends.emplace_back(entry.probes, entry.end);
      return true;
    });
    return checkpoint;
  };
  try {
    std::shared_ptr<Checkpoint> checkpoint = loadUpTo(log.size());
    while (checkpoint && !ends.back().first.match(data, ends.back().second)) {
      const auto last = std::ranges::find_if(ends.rbegin(), ends.rend(), [&](const auto& noted) {
        return noted.second < checkpoint->end_ && noted.first.match(data, noted.second);
      });
      checkpoint = last != ends.rend() ? loadUpTo(last->second) : nullptr;
    }
    // Only pieces need the file to stay open.
    if (checkpoint && checkpoint->pieces_.empty()) checkpoint->stored_.reset();
    return checkpoint;
  } catch (const Error&) {
    return nullptr;
  }
}

void Checkpoint::apply(const CheckpointEntry& entry, uint64_t piecesAt) {
  const uint64_t stride = positions_.stride();
  const std::vector<uint64_t>& anchors = entry.anchors;
  sums_.resize(end_ / kPageBytes);
  Unpacker::require(
      entry.stride == stride && entry.count >= positions_.count() && entry.end >= end_ &&
      anchors.size() == divideUp(entry.count, stride) - divideUp(positions_.count(), stride) &&
      (anchors.empty() || (anchors.front() >= end_ && anchors.back() < entry.end)) &&
      std::ranges::adjacent_find(anchors) == anchors.end() &&
      entry.sums.size() == (pageCount({0, entry.end}) - sums_.size()) * sizeof(PageSum));

  end_ = entry.end;
  positions_.extend(anchors, entry.count);
  std::ranges::copy(sumsIn(entry.sums), std::back_inserter(sums_));
  if (!entry.nodes.empty()) unpackNodes(entry.nodes, end_, nodes_);
  if (!entry.dictionary.empty()) dictionary_ = Buffer(entry.dictionary);
  for (const CheckpointEntry::Piece& piece : entry.pieces) {
    ExtensionEntry& extension = extensions_[piece.name];
    extension.version = piece.version;
    extension.bytes.end += piece.size;
    std::vector<Piece>& pieces = pieces_[piece.name];
    if (piece.size != 0) pieces.push_back({{piecesAt, piecesAt + piece.size}, piece.hash});
    piecesAt += piece.size;
  }
}

bool Checkpoint::isRemoved() const {
  const File* file = stored_ ? stored_->plainFile() : nullptr;
  return file != nullptr && file->unlinked();
}

std::optional<Buffer> Checkpoint::loadExtension(std::string_view name) const {
  const auto pieces = pieces_.find(name);
  if (pieces == pieces_.end()) return {};
  const StableSource stable(*stored_, 0);
  Reader in(stable);
  Buffer bytes;
  bytes.room(extensions_.find(name)->second.bytes.size() + sizeof(uint64_t));
  for (const Piece& piece : pieces->second) {
    const ByteView stored = in.read(piece.bytes.begin, piece.bytes.size());
    if (xxh3(stored) != piece.hash) return {};
    bytes.append(stored);
  }
  appendOwnHash(bytes);
  return bytes;
}

}  // namespace cborseek
