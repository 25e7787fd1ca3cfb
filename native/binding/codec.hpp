#pragma once

#include "binding/call.hpp"
#include "read/splitter.hpp"

namespace cborseek::binding {

// A `Native.Stream`: CBOR items that arrive in chunks.
struct Stream {
  Stream(const Limits& limits, DecodeOptions options) : splitter(limits), decoding(options) {}

  Splitter splitter;
  DecodeOptions decoding;
};

}  // namespace cborseek::binding
