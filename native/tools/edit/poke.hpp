#pragma once

#include "read/snapshot.hpp"

namespace cborseek {

// Bytes to write over as many others.
struct Poke {
  uint64_t offset = 0;
  Buffer bytes;
};

// Works out how to overwrite the value at `steps` (a CBOR sequence of keys, which for a log starts
// with a position) with `value`, an item that stands alone. Throws `ERR_NOT_POKEABLE` unless all
// else in the file stays right. It reads the index where it lies, so nobody may be writing.
Poke planPoke(std::shared_ptr<const Source> source, OpenOptions options, ByteView steps,
              ByteView value);

}  // namespace cborseek
