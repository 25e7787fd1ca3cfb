// The core's half of lib/logs/names.ts: the hidden files that a reader looks for beside a log.
// `path` is the log's name, and may be empty.
#pragma once

#include <optional>
#include <string>

#include "storage/file_source.hpp"

namespace cborseek {

// Both functions return null if the side file does not exist.
std::shared_ptr<const File> openCheckpoint(const File& log, const std::string& path);
std::shared_ptr<const File> openStripeFile(const File& log, const std::string& path);

// The content of the marker that points readers at the guard of an append to `log`, at `end`.
Buffer markerFor(const File& log, uint64_t end);

// Where the log ended before an atomic append that is under way or was killed, if a marker says so.
std::optional<uint64_t> endBeforeAppend(const File& log, const std::string& path);

// Opens the file at its current size, without any uncommitted atomic append.
std::shared_ptr<const FileSource> openCommitted(std::shared_ptr<const File> log,
                                                const std::string& path,
                                                FileSource::Mode mode = FileSource::Mode::Mapped);

}  // namespace cborseek
