#pragma once

#include "base/buffer.hpp"
#include "storage/os/file.hpp"

namespace cborseek {

// Fills an empty file from its start. Small pieces share a system call, and long runs of zeros are
// left as holes, so that a sparse file stays sparse.
class SparseWriter {
 public:
  explicit SparseWriter(const File& file) : file_(file) {}

  void write(ByteView bytes);
  void finish();

 private:
  const File& file_;
  Buffer block_;
  // The file offset of `block_`.
  uint64_t offset_ = 0;
};

}  // namespace cborseek
