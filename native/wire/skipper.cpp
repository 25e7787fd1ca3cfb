#include "wire/skipper.hpp"

#include <array>

#include "base/limits.hpp"

namespace cborseek {
namespace {

// Lengths and counts saturate here, past any real file, so that no sum of them wraps.
constexpr uint64_t kBeyondAnyFile = uint64_t{1} << 61;

void checkChunk(uint8_t initial, Kind kind, uint64_t offset) {
  if (static_cast<Kind>(initial >> 5) != kind || (initial & 31) == 31) {
    fail(code::kMalformed, "a chunk of a string is not a definite string of the same type", offset);
  }
}

}  // namespace

// Skips the heads that start in the first `heads` bytes, each with `kMaxHeadSize` bytes to read.
CBORSEEK_INLINE void Skipper::run(ByteView bytes, uint64_t heads) {
  constexpr uint8_t kEmptyText = initialByte(Kind::Text, 0);
  uint64_t at = 0;
  uint64_t pending = pending_;
  do {
    --pending;
    // Keys and most values are short text.
    const unsigned shortText = bytes[at] - unsigned{kEmptyText};
    if (shortText < 24) {
      at += 1 + shortText;
      continue;
    }
    const Head head = parseHead(&bytes[at], offset_ + at);
    at += head.size;
    if (head.indefinite) [[unlikely]] {
      offset_ += at;
      pending_ = pending;
      return open(head.kind);
    }
    if (head.isString()) {
      at += std::min(head.argument, kBeyondAnyFile);
    } else if (head.isContainer()) {
      const uint64_t count = std::min(head.argument, kBeyondAnyFile);
      pending = std::min(pending + (head.kind == Kind::Map ? 2 * count : count), kBeyondAnyFile);
    } else if (head.kind == Kind::Tag) {
      ++pending;
      sawTag_ = true;
    }
  } while (pending != 0 && at < heads);
  offset_ += at;
  pending_ = pending;
}

void Skipper::open(Kind kind) {
  if (unclosed_.size() == kDepthCeiling)
    failLimit("nesting", "maxDepth", kDepthCeiling, offset_ - 1);
  unclosed_.push_back({kind, pending_});
  pending_ = 0;
}

// Between two entries of an indefinite-length item: closes it, or expects one more.
void Skipper::resume(uint8_t initial) {
  const Unclosed inner = unclosed_.back();
  if (initial == kBreak) {
    ++offset_;
    pending_ = inner.pendingOutside;
    unclosed_.pop_back();
    return;
  }
  if (inner.kind < Kind::Array) checkChunk(initial, inner.kind, offset_);
  pending_ = inner.kind == Kind::Map ? 2 : 1;
}

bool Skipper::advance(Reader& in, uint64_t stop) {
  stop = std::min(stop, in.end());
  while (pending_ != 0 || !unclosed_.empty()) {
    if (offset_ >= stop) return false;
    const ByteView bytes = in.atLeast(offset_, 1);
    if (pending_ == 0) {
      resume(bytes[0]);
    } else if (bytes.size() >= kMaxHeadSize) [[likely]] {
      run(bytes, std::min(bytes.size() - kMaxHeadSize + 1, stop - offset_));
    } else {
      const uint8_t size = headSize(bytes[0]);
      if (!in.contains(offset_, size)) return false;
      std::array<uint8_t, kMaxHeadSize> padded{};
      std::ranges::copy(in.read(offset_, size), padded.begin());
      run(padded, 1);
    }
  }
  return offset_ <= in.end();
}

uint64_t Skipper::finish(Reader& in) {
  const uint64_t start = offset_;
  if (!advance(in))
    fail(code::kTruncated, "the data ends inside an item", std::min(start, in.end()));
  return offset_;
}

uint64_t joinChunks(Reader& in, uint64_t offset, Kind kind, Buffer& out) {
  while (in.byte(offset) != kBreak) {
    checkChunk(in.byte(offset), kind, offset);
    const Head chunk = readHead(in, offset);
    out.append(in.read(offset + chunk.size, chunk.argument));
    offset += chunk.size + chunk.argument;
  }
  return offset + 1;
}

}  // namespace cborseek
