#pragma once

#include "base/compiler.hpp"
#include "storage/source.hpp"

namespace cborseek {

// One thread's way into a source, and the one place where reads are bounds-checked. The check that
// an offset is in the current window doubles as the check that it is in the source, so only a
// change of window costs a virtual call.
//
// A returned view is valid until the next call on the same reader.
class Reader {
 public:
  explicit Reader(const Source& source) : Reader(source, source.size()) {}
  // Sees only the bytes before `end`.
  Reader(const Source& source, uint64_t end)
      : source_(&source), end_(std::min(end, source.size())) {}

  const Source& source() const { return *source_; }
  uint64_t end() const { return end_; }
  // A copy keeps its bytes alive after the reader has moved on.
  const Window& window() const { return window_; }

  bool contains(uint64_t offset, uint64_t length) const {
    return offset <= end_ && length <= end_ - offset;
  }

  // Throws `ERR_TRUNCATED` unless the source has these bytes. Reads nothing.
  void require(uint64_t offset, uint64_t length) const {
    if (!contains(offset, length)) [[unlikely]]
      failTruncated(offset, length);
  }

  // Returns the current window's bytes from `offset` on, which may be empty.
  CBORSEEK_INLINE ByteView loaded(uint64_t offset) const {
    const uint64_t within = offset - window_.begin;
    return within < window_.bytes.size() ? window_.bytes.subspan(within) : ByteView();
  }

  // Returns at least `length` bytes, starting at `offset`.
  CBORSEEK_INLINE ByteView atLeast(uint64_t offset, uint64_t length) {
    const ByteView bytes = loaded(offset);
    return length <= bytes.size() ? bytes : slide(offset, length);
  }

  // As `atLeast(offset, 1)`, but `ahead` bytes or more where the source can give them at once.
  ByteView readAhead(uint64_t offset, uint64_t ahead);

  // As `readAhead`, for a scan that calls it at every record.
  CBORSEEK_INLINE ByteView scanFrom(uint64_t offset) {
    const ByteView bytes = loaded(offset);
    if (bytes.size() >= kScanMargin || (!bytes.empty() && atEdge_)) [[likely]]
      return bytes;
    const ByteView more = readAhead(offset, kScanAhead);
    atEdge_ = more.size() < kScanMargin;
    return more;
  }

  CBORSEEK_INLINE ByteView read(uint64_t offset, uint64_t length) {
    return atLeast(offset, length).first(length);
  }
  CBORSEEK_INLINE uint8_t byte(uint64_t offset) { return atLeast(offset, 1)[0]; }

  // Calls `take(ByteView)` on consecutive pieces of `span`, which need not fit in one window.
  template <class Take>
  void stream(Span span, const Take& take) {
    require(span.begin, span.size());
    while (span.begin < span.end) {
      ByteView bytes = loaded(span.begin);
      if (bytes.empty()) bytes = readAhead(span.begin, std::min(span.size(), StableSource::kScan));
      const ByteView piece = bytes.first(std::min<uint64_t>(bytes.size(), span.size()));
      span.begin += piece.size();
      take(piece);
    }
  }

  void appendTo(Buffer& out, Span span) {
    require(span.begin, span.size());
    if (loaded(span.begin).size() < span.size()) source_->want(span);
    out.room(span.size());
    stream(span, [&](ByteView piece) { out.append(piece); });
  }

 private:
  static constexpr uint64_t kScanMargin = uint64_t{4} << 10;

  ByteView slide(uint64_t offset, uint64_t length);
  ByteView moveTo(Window window, uint64_t offset);
  [[noreturn]] void failTruncated(uint64_t offset, uint64_t length) const;

  const Source* source_;
  uint64_t end_;
  Window window_;
  // Whether the source has no window that reaches further.
  bool atEdge_ = false;
};

}  // namespace cborseek
