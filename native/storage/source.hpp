#pragma once

#include <memory>

#include "base/buffer.hpp"
#include "base/compiler.hpp"
#include "base/error.hpp"
#include "storage/os/file.hpp"

namespace cborseek {

// Contiguous bytes of a source, starting at offset `begin`.
struct Window {
  ByteView bytes;
  uint64_t begin = 0;
  // Keeps `bytes` alive. Empty where they live as long as the source.
  std::shared_ptr<const void> owner;
};

// Thrown when bytes of a remote file have not been fetched yet. It does not derive from `Error`, so
// that no handler mistakes it for damage.
struct NotFetched : std::exception {};

// A version token for a source whose bytes can be changed in place.
using Stamp = uint64_t;

// The byte-source seam: memory, a mapped, a compressed or a remote file. Safe to share between
// threads.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  virtual uint64_t size() const = 0;

  // A window that covers `span`, which lies within `size()`. It may cover more.
  virtual Window window(Span span) const = 0;

  // Like `window`, for a reader that will continue for `ahead` bytes. Only a failure within `span`
  // throws.
  virtual Window scanWindow(Span span, uint64_t /*ahead*/) const { return window(span); }

  // As `window`, for bytes that an appender may cut or overwrite, and for single passes that should
  // not stay resident. A file is read, not mapped, and about `ahead` bytes are taken at once.
  virtual Window stableWindow(Span span, uint64_t /*ahead*/) const { return window(span); }

  // Throws if what was read since the last check cannot be trusted. Cheap.
  virtual void check() const {}

  // Returns the stamp to pass to `checkSince` after a read. Cheap, and never throws.
  virtual Stamp stamp() const { return 0; }

  // As `check`, and it also throws if bytes may have been changed in place since the stamp.
  virtual void checkSince(Stamp /*stamp*/) const { check(); }

  // Whether `check` throws for a page of a mapping that the device failed to read.
  virtual bool mappingFailed() const { return false; }

  // Tells `check` that the bytes before `end` are data, and must not go away.
  virtual void watch(uint64_t /*end*/) const {}

  // Starts to bring bytes that are in memory into the processor's cache.
  virtual void warm(Span /*span*/) const {}

  // Says that these bytes are about to be read, so that a remote file can fetch them together.
  virtual void want(Span /*span*/) const {}

  virtual void advise(Access /*access*/) const {}

  // Returns an `ERR_TRUNCATED` error if the source is known to have lost its end.
  virtual std::optional<Error> cut() const { return {}; }

  // The file whose bytes these are, offset for offset, if there is one.
  virtual const File* plainFile() const { return nullptr; }
};

// Runs `read`, and throws if the source was truncated or changed meanwhile. A file truncated under
// its mapping reads as zeros, so that failure replaces any `Error` that `read` throws.
template <class Read>
CBORSEEK_INLINE auto whileWhole(const Source& source, Read read) {
  const Stamp stamp = source.stamp();
  const auto attempt = [&] {
    try {
      return read();
    } catch (const Error&) {
      source.checkSince(stamp);
      throw;
    }
  };
  if constexpr (std::is_void_v<decltype(read())>) {
    attempt();
    source.checkSince(stamp);
  } else {
    auto result = attempt();
    source.checkSince(stamp);
    return result;
  }
}

// Returns a window that covers `span`, built from the windows that `pieceAt(offset)` returns. The
// bytes are copied if the span crosses several pieces.
template <class PieceAt>
Window joinWindows(Span span, PieceAt pieceAt) {
  Window part = pieceAt(span.begin);
  if (span.end <= part.begin + part.bytes.size()) [[likely]]
    return part;

  // The buffer grows piece by piece, because a damaged table may claim a huge size.
  const auto joined = std::make_shared<Buffer>(part.bytes.subspan(span.begin - part.begin));
  while (joined->size() < span.size()) {
    part = pieceAt(span.begin + joined->size());
    joined->append(part.bytes.first(std::min<uint64_t>(part.bytes.size(), span.end - part.begin)));
  }
  return {joined->view(), span.begin, joined};
}

inline void prefetchWithin(ByteView bytes, Span span) {
  constexpr uint64_t kLine = 64;
  const uint64_t end = std::min<uint64_t>(span.end, bytes.size());
  for (uint64_t at = span.begin - span.begin % kLine; at < end; at += kLine) prefetch(&bytes[at]);
}

// Bytes in memory, which stand at `origin` in a longer stream.
class MemorySource final : public Source {
 public:
  // Borrows `bytes`.
  explicit MemorySource(ByteView bytes, uint64_t origin = 0) : bytes_(bytes), origin_(origin) {}
  explicit MemorySource(Buffer owned) : owned_(std::move(owned)), bytes_(owned_.view()) {}

  uint64_t size() const override { return origin_ + bytes_.size(); }
  Window window(Span span) const override;
  void warm(Span span) const override {
    prefetchWithin(bytes_, {span.begin - origin_, span.end - origin_});
  }

 private:
  Buffer owned_;
  ByteView bytes_;
  uint64_t origin_ = 0;
};

// Another source, seen only through its stable windows.
class StableSource final : public Source {
 public:
  static constexpr uint64_t kPeek = 4096;
  static constexpr uint64_t kScan = uint64_t{256} << 10;

  // A window also starts `behind` bytes early, for a reader that looks back.
  StableSource(const Source& source, uint64_t ahead, uint64_t behind = 0)
      : source_(source), ahead_(ahead), behind_(behind) {}

  uint64_t size() const override { return source_.size(); }
  Window window(Span span) const override { return scanWindow(span, 0); }
  Window scanWindow(Span span, uint64_t ahead) const override {
    return source_.stableWindow({span.begin - std::min(span.begin, behind_), span.end},
                                std::max(ahead, ahead_));
  }
  void want(Span span) const override { source_.want(span); }

 private:
  const Source& source_;
  uint64_t ahead_;
  uint64_t behind_;
};

}  // namespace cborseek
