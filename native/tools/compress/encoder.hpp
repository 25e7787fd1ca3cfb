#pragma once

#include <zstd.h>
#include <zstd_errors.h>

#include <stdexcept>

#include "base/buffer.hpp"

namespace cborseek {

// Makes frames that state their size and carry a checksum.
class FrameEncoder {
 public:
  explicit FrameEncoder(int level) : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
    if (!context_) throw std::bad_alloc();
    checked(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, level));
    checked(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1));
  }

  // Returns the frame's size.
  size_t append(ByteView content, Buffer& out) {
    const size_t most = ZSTD_compressBound(content.size());
    const size_t size = checked(
        ZSTD_compress2(context_.get(), out.room(most), most, content.data(), content.size()));
    out.extend(size);
    return size;
  }

  size_t sizeOf(ByteView content) {
    scratch_.clear();
    return append(content, scratch_);
  }

 private:
  static size_t checked(size_t result) {
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) throw std::bad_alloc();
    if (ZSTD_isError(result) != 0) throw std::runtime_error(ZSTD_getErrorName(result));
    return result;
  }

  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_;
  Buffer scratch_;
};

}  // namespace cborseek
