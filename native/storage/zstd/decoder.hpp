#pragma once

#include <optional>

#include "storage/reader.hpp"

struct ZSTD_DCtx_s;
struct XXH64_state_s;

namespace cborseek::zstd {

// Why a frame cannot be decompressed.
struct Fault {
  const char* reason;
  // Whether a checksum failed. That does not locate the damage, so the bytes already returned from
  // the frame are suspect too.
  bool inChecksum = false;
  // Whether a limit was exceeded, in which case the frame may be intact.
  bool isLimit = false;
};

// One thread's libzstd context.
class Decoder {
 public:
  Decoder();

  // Decompresses a whole frame, which must fill `content` exactly.
  std::optional<Fault> decode(ByteView frame, std::span<uint8_t> content,
                              std::optional<uint32_t> checksum);

  struct Step {
    size_t consumed;
    size_t produced;
    bool endsFrame;
    std::optional<Fault> fault;
  };
  // Goes on with a stream of frames, as far as the input or the room lasts.
  Step step(ByteView input, std::span<uint8_t> into);

 private:
  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> context_;
};

// Decompresses a frame from its start, a piece at a time. It holds the frame's window, which
// libzstd limits to 128 MiB.
class FrameStream {
 public:
  FrameStream(const Source& file, Span stored);

  // Returns the number of bytes read, which is short at a fault or where the frame or input ends.
  size_t read(std::span<uint8_t> into);
  // After the last piece: sets `fault` unless the frame ends here and its checksums hold.
  void finish(std::optional<uint32_t> checksum);

  uint64_t produced() const { return produced_; }
  bool ended() const { return ended_; }
  const std::optional<Fault>& fault() const { return fault_; }

 private:
  Decoder decoder_;
  std::unique_ptr<XXH64_state_s, void (*)(XXH64_state_s*)> hash_;
  StableSource file_;
  Reader in_;
  uint64_t consumed_;
  uint64_t produced_ = 0;
  bool ended_ = false;
  std::optional<Fault> fault_;
};

inline constexpr Fault kWindowTooLarge{
    "its window is over the limit of 128 MiB; `zstd -d --long=31` decompresses it", false, true};
inline constexpr Fault kWrongSize{"its size is not the one stated"};

}  // namespace cborseek::zstd
