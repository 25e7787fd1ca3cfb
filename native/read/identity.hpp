// Decides whether two files hold the same data. The test uses the content, since inode numbers are
// reused, do not survive a copy or compression, and change on some mounts.
#pragma once

#include <mutex>

#include "read/snapshot.hpp"

namespace cborseek {

// A hash of every byte of a log's data before `end`, which stays the same when the log grows, is
// sealed or is compressed. It is made of the page sums, so only bytes that have none are read.
uint64_t hashOfPrefix(const Snapshot& log, uint64_t end);

// A file that is closed and opened again, and must still hold the records that it had. Thread-safe.
class KnownFile {
 public:
  // Notes the records of `log` that are known without a scan, unless as many were noted before.
  void note(const Snapshot& log);
  // The first call notes the records of `log`. Later calls throw `ERR_FILE_CHANGED` unless `log`
  // starts with the noted records.
  void require(const Snapshot& log);

 private:
  struct Noted {
    uint64_t end;
    uint64_t hash;
    // Set for a large file with no checksums, of which only the two ends are hashed.
    std::optional<uint64_t> fileNumber;
  };

  static Noted describe(const Snapshot& log);
  static bool matches(const Noted& noted, const Snapshot& log);

  std::mutex mutex_;
  std::optional<Noted> noted_;
};

}  // namespace cborseek
