// A file's POSIX access control list, as Linux stores it. On other systems no file has one.
#pragma once

#include <optional>

#include "base/buffer.hpp"
#include "storage/os/file.hpp"

namespace cborseek {

// Returns the file's list, or nothing if the file has only mode bits.
std::optional<Buffer> readAcl(const File& file);
// Applies a list that `readAcl` returned for another file. An empty `acl` removes the list.
void writeAcl(const File& file, std::optional<ByteView> acl);

}  // namespace cborseek
