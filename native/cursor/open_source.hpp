#pragma once

#include "io/file.hpp"
#include "io/source.hpp"

namespace cborseek {

// The CBOR bytes of a file, as long as it is now.
std::shared_ptr<const Source> openSource(std::shared_ptr<const File> file);

}  // namespace cborseek
