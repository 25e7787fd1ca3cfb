#include "cbor/wire/skipper.hpp"

#include <array>

#include "base/limits.hpp"
#include "cbor/wire/utf8.hpp"

namespace cborseek {
namespace {

// Lengths and counts saturate here, past any real file, so that no sum of them wraps.
constexpr uint64_t kBeyondAnyFile = uint64_t{1} << 61;

void checkChunk(uint8_t initial, Kind kind, uint64_t offset) {
  if (static_cast<Kind>(initial >> 5) != kind || (initial & 31) == 31) {
    fail(code::kMalformed, "a chunk of a string is not a definite string of the same type", offset);
  }
}

// Whether `length` bytes from `at` are all within `bytes`, and UTF-8.
bool holdsValidText(ByteView bytes, uint64_t at, uint64_t length) {
  return length <= bytes.size() - at && utf8::isValid(bytes.subspan(at, length));
}

// The same for fewer than 24 bytes. Masking three words spares a branch on the length.
CBORSEEK_INLINE bool holdsValidShortText(ByteView bytes, uint64_t at, uint64_t length) {
  constexpr size_t kWidth = 24;
  static constexpr std::array<uint64_t, 6> kMasks{utf8::kHighBits, utf8::kHighBits,
                                                  utf8::kHighBits};
  if (bytes.size() - at >= kWidth) [[likely]] {
    const uint8_t* mask = reinterpret_cast<const uint8_t*>(kMasks.data()) + kWidth - length;
    const auto high = [&](size_t i) {
      return load<uint64_t>(&bytes[at + i]) & load<uint64_t>(mask + i);
    };
    if ((high(0) | high(8) | high(16)) == 0) [[likely]]
      return true;
  }
  return holdsValidText(bytes, at, length);
}

}  // namespace

// Skips the heads that start in the first `heads` bytes, each with `kMaxHeadSize` bytes to read.
template <bool Inspect>
CBORSEEK_INLINE void Skipper::run(ByteView bytes, uint64_t heads, Suspects* suspects) {
  uint64_t at = 0;
  uint64_t pending = pending_;
  do {
    --pending;
    // Keys and most values are short text.
    const unsigned shortText = bytes[at] - unsigned{kEmptyText};
    if (shortText < 24) {
      if (Inspect && !holdsValidShortText(bytes, at + 1, shortText)) suspects->add(offset_ + at);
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
      if (Inspect && head.kind == Kind::Text && !holdsValidText(bytes, at, head.argument))
        suspects->add(offset_ + at - head.size);
      at += std::min(head.argument, kBeyondAnyFile);
    } else if (head.isContainer()) {
      const uint64_t count = std::min(head.argument, kBeyondAnyFile);
      pending = std::min(pending + (head.kind == Kind::Map ? 2 * count : count), kBeyondAnyFile);
    } else if (head.kind == Kind::Tag) {
      ++pending;
      sawTag_ = true;
      if (Inspect) suspects->add(offset_ + at - head.size);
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

template <bool Inspect>
CBORSEEK_INLINE bool Skipper::walk(Reader& in, uint64_t stop, Suspects* suspects) {
  stop = std::min(stop, in.end());
  while (pending_ != 0 || !unclosed_.empty()) {
    if (offset_ >= stop) return false;
    const ByteView bytes = in.atLeast(offset_, 1);
    if (pending_ == 0) {
      resume(bytes[0]);
    } else if (bytes.size() >= kMaxHeadSize) [[likely]] {
      run<Inspect>(bytes, std::min<uint64_t>(bytes.size() - kMaxHeadSize + 1, stop - offset_),
                   suspects);
    } else {
      const uint8_t size = headSize(bytes[0]);
      if (!in.contains(offset_, size)) return false;
      std::array<uint8_t, kMaxHeadSize> padded{};
      std::ranges::copy(in.read(offset_, size), padded.begin());
      // The content of a string is not among the padded bytes.
      const auto kind = static_cast<Kind>(padded[0] >> 5);
      if (Inspect && (kind == Kind::Text || kind == Kind::Tag)) suspects->add(offset_);
      run<false>(padded, 1, nullptr);
    }
  }
  return offset_ <= in.end();
}

bool Skipper::advance(Reader& in, uint64_t stop) { return walk<false>(in, stop, nullptr); }

bool Skipper::inspect(Reader& in, Suspects& suspects, uint64_t stop) {
  return walk<true>(in, stop, &suspects);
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
