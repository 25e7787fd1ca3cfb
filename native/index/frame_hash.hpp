#pragma once

#include "index/frame.hpp"

namespace cborseek {

// Leaves out `omitted`, and the content of the extensions that check themselves, so that opening
// need not read it.
uint64_t hashOfFrame(Reader& in, const Frame& frame, const ExtensionDirectory& extensions,
                     uint64_t seed, Span omitted = {});

}  // namespace cborseek
