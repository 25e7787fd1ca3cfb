#include "storage/zstd/decoder.hpp"

#include <common/xxhash.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <array>

namespace cborseek::zstd {
namespace {

constexpr Fault kWrongChecksum{"its checksum does not match", true};

Fault faultOf(size_t result) {
  switch (ZSTD_getErrorCode(result)) {
    case ZSTD_error_memory_allocation: throw std::bad_alloc();
    case ZSTD_error_checksum_wrong: return kWrongChecksum;
    case ZSTD_error_dstSize_tooSmall: return kWrongSize;
    case ZSTD_error_dictionary_wrong: return {"it needs a trained dictionary, as `zstd -D` takes"};
    case ZSTD_error_frameParameter_windowTooLarge: return kWindowTooLarge;
    default: return {"its bytes are damaged"};
  }
}

}  // namespace

Decoder::Decoder() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!context_) throw std::bad_alloc();
}

std::optional<Fault> Decoder::decode(ByteView frame, std::span<uint8_t> content,
                                     std::optional<uint32_t> checksum) {
  const size_t result = ZSTD_decompressDCtx(context_.get(), content.data(), content.size(),
                                            frame.data(), frame.size());
  if (ZSTD_isError(result) != 0) return faultOf(result);
  if (result != content.size()) return kWrongSize;
  if (checksum && *checksum != static_cast<uint32_t>(XXH64(content.data(), content.size(), 0)))
    return kWrongChecksum;
  return {};
}

Decoder::Step Decoder::step(ByteView input, std::span<uint8_t> into) {
  ZSTD_inBuffer in{input.data(), input.size(), 0};
  ZSTD_outBuffer out{into.data(), into.size(), 0};
  const size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
  return {in.pos, out.pos, result == 0,
          ZSTD_isError(result) != 0 ? std::optional(faultOf(result)) : std::nullopt};
}

FrameStream::FrameStream(const Source& file, Span stored)
    : hash_(XXH64_createState(), [](XXH64_state_t* state) { XXH64_freeState(state); }),
      file_(file, std::min(StableSource::kScan, stored.size())),
      in_(file_, stored.end),
      consumed_(stored.begin) {
  if (!hash_) throw std::bad_alloc();
  XXH64_reset(hash_.get(), 0);
}

size_t FrameStream::read(std::span<uint8_t> into) {
  size_t count = 0;
  for (bool moving = true; moving && count < into.size() && !ended_ && !fault_;) {
    const ByteView bytes = consumed_ < in_.end() ? in_.atLeast(consumed_, 1) : ByteView();
    const Decoder::Step step = decoder_.step(bytes, into.subspan(count));
    fault_ = step.fault;
    ended_ = step.endsFrame;
    consumed_ += step.consumed;
    count += step.produced;
    moving = step.consumed != 0 || step.produced != 0;
  }
  XXH64_update(hash_.get(), into.data(), count);
  produced_ += count;
  return count;
}

void FrameStream::finish(std::optional<uint32_t> checksum) {
  std::array<uint8_t, 1> beyond{};
  const size_t extra = read(beyond);
  if (fault_) return;
  if (extra != 0 || !ended_) {
    fault_ = kWrongSize;
  } else if (checksum && *checksum != static_cast<uint32_t>(XXH64_digest(hash_.get()))) {
    fault_ = kWrongChecksum;
  }
}

}  // namespace cborseek::zstd
