#pragma once

#include "read/joined_logs.hpp"
#include "read/legacy/summaries.hpp"
#include "read/open_source.hpp"
#include "read/snapshot.hpp"

namespace cborseek::repair {

struct RepairOptions {
  FileKind kind = FileKind::Sequence;
  // Where the data starts, after a foreign header.
  uint64_t begin = 0;
  bool allowInvalidUtf8 = false;
  // The file's absolute path, used to find its checkpoint.
  std::string path{};
};

// Whether an error means that the bytes are damaged. Any other error must end the operation.
inline bool isDamage(const Error& error) {
  return error.code != code::kAborted && error.code != code::kFileChanged;
}

// Runs `work`, and returns the damage that it met.
template <class Work>
std::optional<Error> damageFrom(Work work) {
  try {
    work();
    return {};
  } catch (const Error& error) {
    if (!isDamage(error)) throw;
    return error;
  }
}

// A source for one pass on one thread. It leaves nothing resident, lends its last window to every
// reader, and reports progress, so that an abort is noticed even inside one huge item.
class PassSource final : public Source {
 public:
  PassSource(const Source& source, Progress& progress) : source_(source), progress_(progress) {}

  uint64_t size() const override { return source_.size(); }
  Window window(Span span) const override;

 private:
  const Source& source_;
  Progress& progress_;
  mutable Window last_;
  mutable uint64_t furthest_ = 0;
};

// A file that may be damaged anywhere, opened as far as that allows.
class Subject {
 public:
  // Decompresses all of a compressed file, to learn which frames are lost, and checks every page.
  Subject(const std::shared_ptr<const Source>& stored, const RepairOptions& options,
          Progress& progress);

  const RepairOptions& options() const { return options_; }
  const Snapshot& snapshot() const { return snapshot_; }
  const Source& source() const { return snapshot_.source(); }
  // A damaged seek table, or a cut inside a zstd frame.
  const std::optional<Error>& compressionFault() const { return content_.fault; }

  // The first span that cannot be decompressed and ends after `offset`; else an empty one at the
  // end.
  Span unreadableFrom(uint64_t offset) const;
  // Whether there is a frame, and all of it can be read.
  bool hasReadableFrame() const;
  // The checksummed blocks, if the frame has an intact list of them.
  const std::vector<CheckedBlock>& blocks() const { return blocks_; }
  // In a log with no frame of its own, the sealed logs that were joined to make it.
  const std::vector<JoinedLog>& joinedLogs() const { return joinedLogs_; }
  // Whether the file has checksums of ours, for all of it or for a part.
  bool hasChecksums() const {
    return snapshot_.pageSums() != nullptr || !blocks_.empty() || !joinedLogs_.empty();
  }
  // Whether zstd's own checksums cover all of it.
  bool isCheckedByZstd() const;
  // The runs of pages that fail their sums, in order.
  const std::vector<Span>& badPages() const { return badPages_; }
  // Whether some of those sums are themselves damaged.
  bool hasDamagedSums() const { return hasDamagedSums_; }

 private:
  void judgeJoinedLogs(Progress& progress);
  void judgePages(const PageSums& sums, Reader& in);

  RepairOptions options_;
  Salvage content_;
  // The file is always opened as a log, since an empty document does not open.
  Snapshot snapshot_;
  std::vector<CheckedBlock> blocks_;
  std::vector<JoinedLog> joinedLogs_;
  std::vector<Span> badPages_;
  bool hasDamagedSums_ = false;
};

// The error for bytes that cannot be decompressed.
Error unreadable(Span lost);

}  // namespace cborseek::repair
