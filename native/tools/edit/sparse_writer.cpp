#include "tools/edit/sparse_writer.hpp"

#include <cstring>

namespace cborseek {
namespace {

constexpr size_t kBlockSize = size_t{256} << 10;

bool allZeros(ByteView bytes) {
  return bytes[0] == 0 && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0;
}

}  // namespace

void SparseWriter::write(ByteView bytes) {
  while (!bytes.empty()) {
    // A full block waits for the next byte, since the last one must be written to set the size.
    if (block_.size() == kBlockSize) {
      if (!allZeros(block_.view())) file_.write(offset_, block_.view());
      offset_ += kBlockSize;
      block_.clear();
    }
    const size_t taken = std::min(bytes.size(), kBlockSize - block_.size());
    block_.append(bytes.first(taken));
    bytes = bytes.subspan(taken);
  }
}

void SparseWriter::finish() { file_.write(offset_, block_.view()); }

}  // namespace cborseek
