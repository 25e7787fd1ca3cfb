// The hidden files that a writer keeps beside a log. `path` is the log's name, and may be empty.
#pragma once

#include <optional>
#include <string>

#include "storage/file_source.hpp"

namespace cborseek {

// Null if there is none.
std::shared_ptr<const File> openSideFile(const File& log, const std::string& path,
                                         std::string_view suffix);

// Where the log ended before an atomic append that is under way or was killed, if there is one.
// lib/files/uncommitted.ts writes the marker.
std::optional<uint64_t> endBeforeAppend(const File& log, const std::string& path);

// The file as it is now, less any such append.
std::shared_ptr<const FileSource> openCommitted(std::shared_ptr<const File> log,
                                                const std::string& path,
                                                FileSource::Mode mode = FileSource::Mode::Mapped);

}  // namespace cborseek
