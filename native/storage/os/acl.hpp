// A file's POSIX access control list, as Linux stores it. On other systems no file has one.
#pragma once

#include <optional>

#include "base/buffer.hpp"
#include "storage/os/file.hpp"

namespace cborseek {

// Nothing if the mode says all.
std::optional<Buffer> readAcl(const File& file);
// Sets what `readAcl` gave for another file. Nothing removes the list.
void writeAcl(const File& file, std::optional<ByteView> acl);

}  // namespace cborseek
