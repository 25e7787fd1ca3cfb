#pragma once

#include "read/snapshot.hpp"

namespace cborseek {

// Bytes to write over as many others.
struct Poke {
  uint64_t offset = 0;
  Buffer bytes;
  // Whether this and all before it must be on the disk before the next is written.
  bool syncs = false;
};

// Works out how to overwrite the value at `steps` (a CBOR sequence of keys, which for a log starts
// with a position) with `value`, an item that stands alone. Throws `ERR_NOT_POKEABLE` unless all
// else in the file stays right. It reads the index where it lies, so nobody may be writing.
// The result is empty for a log that has a checkpoint, or stripes in its side file, and must be
// sealed first.
std::vector<Poke> planPoke(std::shared_ptr<const Source> source, const OpenOptions& options,
                           ByteView steps, ByteView value);

}  // namespace cborseek
