#pragma once

#include "index/frame.hpp"

namespace cborseek {

// Hashes a frame. Leaves out `omitted`, and the content of extensions that have their own
// checksums, so that opening a file need not read them.
uint64_t hashOfFrame(Reader& in, const Frame& frame, const ExtensionDirectory& extensions,
                     uint64_t seed, Span omitted = {});

}  // namespace cborseek
