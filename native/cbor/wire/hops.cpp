#include "cbor/wire/hops.hpp"

#include "cbor/wire/skipper.hpp"

namespace cborseek {

// Kept out of its callers' loops, whose state then stays in registers.
CBORSEEK_COLD size_t skipRare(ByteView bytes, size_t at) {
  const MemorySource source(bytes);
  Reader in(source);
  Skipper skipper(at);
  try {
    return skipper.advance(in) ? skipper.offset() : kNowhere;
  } catch (const Error&) {
    return kNowhere;
  }
}

}  // namespace cborseek
