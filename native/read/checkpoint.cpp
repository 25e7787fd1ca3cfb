#include "read/checkpoint.hpp"

#include "base/xxh3.hpp"
#include "index/stripe/packing.hpp"
#include "read/side_files.hpp"

namespace cborseek {
namespace {

struct ParsedEntry {
  // Owns what the entry's views are of.
  Buffer bytes;
  CheckpointEntry entry;
  uint64_t piecesAt;
};

// Up to the first that is torn, damaged, or left over from a longer one that was written over.
std::vector<ParsedEntry> parseEntries(const Source& stored) {
  const StableSource stable(stored, 2 * StableSource::kPeek);
  Reader in(stable);
  std::vector<ParsedEntry> entries;
  try {
    if (asText(in.read(0, kCheckpointMagic.size())) != kCheckpointMagic) return entries;
    for (uint64_t at = kCheckpointMagic.size(); at < in.end();) {
      const std::optional<Span> span = byteStringAt(in, at);
      if (!span) break;
      ParsedEntry next{{}, {}, span->end};
      in.appendTo(next.bytes, *span);
      next.entry = CheckpointEntry::unpack(next.bytes.view());
      if (next.entry.previous != (entries.empty() ? 0 : ownHashOf(entries.back().bytes.view())))
        break;
      at = span->end;
      for (const CheckpointEntry::Piece& piece : next.entry.pieces) {
        in.require(at, piece.size);
        at += piece.size;
      }
      entries.push_back(std::move(next));
    }
  } catch (const Error&) {
    return entries;
  }
  return entries;
}

}  // namespace

std::shared_ptr<const Checkpoint> Checkpoint::find(const std::string& path, const Source& log) {
  const File* file = log.plainFile();
  if (file == nullptr) return nullptr;
  const std::shared_ptr<const File> side = openCheckpoint(*file, path);
  return side ? read(std::make_shared<FileSource>(side, FileSource::Mode::Read), log) : nullptr;
}

std::shared_ptr<const Checkpoint> Checkpoint::read(std::shared_ptr<const Source> stored,
                                                   const Source& log) {
  std::vector<ParsedEntry> entries = parseEntries(*stored);
  const StableSource stable(log, 0);
  Reader data(stable);
  try {
    while (!entries.empty() && !entries.back().entry.probes.match(data, entries.back().entry.end))
      entries.pop_back();
    if (entries.empty()) return nullptr;
    const auto checkpoint =
        std::make_shared<Checkpoint>(std::move(stored), entries[0].entry.stride);
    for (const ParsedEntry& parsed : entries) checkpoint->apply(parsed.entry, parsed.piecesAt);
    // Only pieces need the file to stay open.
    if (checkpoint->pieces_.empty()) checkpoint->stored_.reset();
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
