#pragma once

#include "cbor/resolve/resolver.hpp"

namespace cborseek {

// The transcoder seam: appends a value so that it stands alone. References, shapes and records are
// expanded, namespaces dropped, and every other byte is kept. Returns the offset after the value.
uint64_t transcode(Resolver& resolver, Place place, Buffer& out);

}  // namespace cborseek
