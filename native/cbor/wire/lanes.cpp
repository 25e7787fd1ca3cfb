#include "cbor/wire/lanes.hpp"

#include "cbor/wire/skipper.hpp"

namespace cborseek {
namespace {

constexpr uint64_t kMostLaneBytes = uint64_t{1} << 20;

// What an initial byte does to a lane.
struct Stride {
  // Of the head and any content. 0 for a head that is left to the skipper.
  uint8_t size;
  // All ones if the next byte is a length to add.
  uint8_t lengthMask;
  // To the count of pending items.
  int16_t change;
};

constexpr Stride strideOf(uint8_t initial) {
  const auto kind = static_cast<Kind>(initial >> 5);
  const int info = initial & 31;
  const bool isString = kind == Kind::Bytes || kind == Kind::Text;
  if (isString && info < 24) return {static_cast<uint8_t>(1 + info), 0, -1};
  if (isString && info == 24) return {2, UINT8_MAX, -1};
  if (kind == Kind::Array && info < 24) return {1, 0, static_cast<int16_t>(info - 1)};
  if (kind == Kind::Map && info < 24) return {1, 0, static_cast<int16_t>(2 * info - 1)};
  if (kind == Kind::Tag && info < 28) return {headSize(initial), 0, 0};
  const bool isScalar = kind <= Kind::Negative || (kind == Kind::Simple && info != 24);
  return isScalar && info < 28 ? Stride{headSize(initial), 0, -1} : Stride{};
}

constexpr auto kStrides = [] {
  std::array<Stride, 256> strides{};
  for (size_t initial = 0; initial < strides.size(); ++initial)
    strides[initial] = strideOf(static_cast<uint8_t>(initial));
  return strides;
}();

// The bytes of all the lanes, and one more.
struct Track {
  ByteView bytes;

  // Kept out of the loop, whose state then stays in registers.
  CBORSEEK_COLD uint64_t skipOne(uint64_t at) const {
    const MemorySource source(bytes);
    Reader in(source);
    return skip(in, at);
  }
};

struct Lane {
  uint64_t at;
  // Of the current item, beyond the next one.
  int64_t pending;
  uint32_t* out;

  CBORSEEK_INLINE void step(const Track& track, const uint8_t* bytes) {
    const Stride& stride = kStrides[bytes[at]];
    if (stride.size != 0) [[likely]] {
      pending += stride.change;
      at += stride.size + (bytes[at + 1] & stride.lengthMask);
    } else {
      --pending;
      at = track.skipOne(at);
    }
    *out = static_cast<uint32_t>(at);
    const auto ended = static_cast<int64_t>(static_cast<uint64_t>(pending) >> 63);
    out += ended;
    pending += ended;
  }
};

}  // namespace

bool Lanes::split(Reader& in, const Cuts& cuts) {
  const uint64_t size = cuts.back() - cuts[0];
  if (size > kMostLaneBytes || !std::ranges::is_sorted(cuts)) return false;
  if (in.loaded(cuts[0]).size() <= size) return false;
  const Track track{in.loaded(cuts[0]).first(size + 1)};
  const uint8_t* bytes = track.bytes.data();

  // A lane takes at most one step for each of its bytes, and writes one end for each step.
  if (storage_.size() < size) storage_.resize(size);
  const auto start = [&](size_t k) { return cuts[k] - cuts[0]; };
  const auto laneAt = [&](size_t k) { return Lane{start(k), 0, storage_.data() + start(k)}; };
  const auto finish = [&](size_t k, Lane lane) {
    while (lane.at < start(k + 1)) lane.step(track, bytes);
    ends_[k] = {laneAt(k).out, lane.out};
    return lane.at == start(k + 1) && (ends_[k].empty() ? start(k) : ends_[k].back()) == lane.at;
  };

  Lane a = laneAt(0);
  Lane b = laneAt(1);
  Lane c = laneAt(2);
  Lane d = laneAt(3);
  const std::array<uint64_t, kCount> stops{start(1), start(2), start(3), size};
  try {
    while (a.at < stops[0] && b.at < stops[1] && c.at < stops[2] && d.at < stops[3]) {
      a.step(track, bytes);
      b.step(track, bytes);
      c.step(track, bytes);
      d.step(track, bytes);
    }
    return finish(0, a) && finish(1, b) && finish(2, c) && finish(3, d);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace cborseek
