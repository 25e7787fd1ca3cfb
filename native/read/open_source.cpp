#include "read/open_source.hpp"

#include "index/outline.hpp"
#include "read/side_files.hpp"
#include "storage/zstd/compressed_source.hpp"

namespace cborseek {
namespace {

std::shared_ptr<const Source> contentOf(std::shared_ptr<const Source> stored) {
  if (!zstd::isCompressed(*stored)) return stored;
  try {
    return std::make_shared<zstd::CompressedSource>(stored, zstd::findFrames(*stored));
  } catch (const Error&) {
    stored->check();
    throw;
  }
}

Salvage salvage(const std::shared_ptr<const Source>& stored, zstd::Frames frames,
                Progress& progress) {
  const auto source = std::make_shared<zstd::CompressedSource>(stored, std::move(frames));
  progress.setTotal(source->size());
  return {source, source->findLosses(progress), source->cut()};
}

Error damagedTable() { return {code::kBadCompression, "the zstd seek table is damaged"}; }

uint64_t soundBytes(const Salvage& found) {
  uint64_t bytes = found.source->size();
  for (const Span lost : found.lost) bytes -= lost.size();
  return bytes;
}

}  // namespace

std::shared_ptr<const Source> openSource(std::shared_ptr<const File> file, const std::string& path,
                                         FileSource::Mode mode) {
  return contentOf(openCommitted(std::move(file), path, mode));
}

std::shared_ptr<const Source> openSource(Buffer bytes) {
  return contentOf(std::make_shared<MemorySource>(std::move(bytes)));
}

std::shared_ptr<const Source> openSealed(std::shared_ptr<const Source> stored, uint64_t begin) {
  if (std::optional<zstd::SeekTable> table = zstd::SeekTable::readInParts(stored)) {
    if (table->largestFrame() > zstd::CompressedSource::kLargestWholeFrame) return nullptr;
    stored =
        std::make_shared<zstd::CompressedSource>(stored, zstd::Frames{std::move(*table), true});
  }
  const OutlinedSource outlined(*stored);
  Reader in(outlined);
  return findFrame(in, begin) ? stored : nullptr;
}

Salvage salvageSource(const std::shared_ptr<const Source>& stored, Progress& progress) {
  if (!zstd::isCompressed(*stored)) return {stored, {}, {}};

  // The caller has its own pass to make.
  progress.startPass(0.5);
  std::optional<Salvage> listed;
  try {
    zstd::Frames frames = zstd::findFrames(*stored);
    const bool tableFailed = zstd::hasFailedTable(*stored, frames);
    listed = salvage(stored, std::move(frames), progress);
    if (tableFailed) listed->fault = damagedTable();
    if (listed->lost.empty()) return std::move(*listed);
  } catch (const Error& error) {
    if (error.code != code::kBadCompression) throw;
  }
  // Nothing protects the table, so a frame that disagrees with it may be the one that is right.
  progress.startPass(0.5);
  Salvage walked = salvage(stored, zstd::walkFrames(*stored), progress);
  if (listed && soundBytes(*listed) >= soundBytes(walked)) return std::move(*listed);
  walked.fault = damagedTable();
  return walked;
}

}  // namespace cborseek
