#pragma once

#include "cbor/resolve/resolver.hpp"

namespace cborseek::print {

// Appends one item in RFC 8949's diagnostic notation, with all that it takes to get its bytes back.
// `item` is well-formed and stands alone. It came from `offset` in `origin`, whose depth it adds
// to.
void appendDiagnostic(Buffer& out, ByteView item, Resolver& origin, uint64_t offset);

}  // namespace cborseek::print
