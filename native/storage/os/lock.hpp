#pragma once

#include "storage/os/file.hpp"

namespace cborseek {

// The lock that writers take and readers ignore. It belongs to the opened file, which duplicates
// share, and the OS drops it when the process ends. False if another holds it; never waits.
bool tryLock(const File& file);
void unlock(const File& file) noexcept;

}  // namespace cborseek
