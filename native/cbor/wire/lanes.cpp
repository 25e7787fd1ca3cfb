#include "cbor/wire/lanes.hpp"

#include "cbor/wire/hops.hpp"

namespace cborseek {
namespace {

constexpr uint64_t kMostLaneBytes = uint64_t{1} << 20;

struct Lane {
  uint64_t at;
  // Of the current item, beyond the next one.
  int64_t pending;
  uint32_t* out;

  CBORSEEK_INLINE void step(const ByteView& track, const uint8_t* bytes) {
    const Hop& hop = kHops[bytes[at]];
    if (hop.size != 0) [[likely]] {
      pending += hop.change;
      at += hop.size + (bytes[at + 1] & hop.lengthMask);
    } else {
      --pending;
      at = skipRare(track, at);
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
  const ByteView track = in.loaded(cuts[0]).first(size + 1);
  const uint8_t* bytes = track.data();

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
  while (a.at < stops[0] && b.at < stops[1] && c.at < stops[2] && d.at < stops[3]) {
    a.step(track, bytes);
    b.step(track, bytes);
    c.step(track, bytes);
    d.step(track, bytes);
  }
  return finish(0, a) && finish(1, b) && finish(2, c) && finish(3, d);
}

}  // namespace cborseek
