#pragma once

#include "storage/os/file.hpp"

namespace cborseek {

// Whether nobody is left to read what is written to a pipe or a socket. It writes nothing and does
// not wait.
bool hasLostReader(const File& output);

}  // namespace cborseek
