#include "cbor/wire/layouts.hpp"

#include <atomic>

#include "base/vector.hpp"

namespace cborseek {
namespace {

constexpr uint64_t kMissesPerReview = 512;

CBORSEEK_INLINE bool matches(const uint8_t* bytes, const LayoutStep& step) {
  const auto half = [&](size_t at) {
    return (Vector::at(bytes + at) & Vector::at(&step.mask[at])).equal(Vector::at(&step.bytes[at]));
  };
  return (half(0) & half(Vector::kSize)).allHigh();
}

// The end of the value at `at`, whose first two bytes are in the window. It may lie past that.
CBORSEEK_INLINE size_t passValue(ByteView window, size_t at, unsigned& inside) {
  const uint8_t* bytes = window.data();
  for (int pending = 1;;) {
    const Hop& hop = kHops[bytes[at]];
    if (hop.size != 0) [[likely]] {
      pending += hop.change;
      inside |= hop.inside;
      at += size_t{hop.size} + (size_t{bytes[at + 1]} & hop.lengthMask);
    } else {
      --pending;
      if (bytes[at] >= initialByte(Kind::Array, 0)) inside = kTagInside | kMapInside;
      at = skipRare(window, at);
    }
    for (;; --pending) {
      if (pending == 0) return at;
      if (at + 2 > window.size()) return kNowhere;
      if (!isShortText(bytes[at])) break;
      at = at + 1 - kEmptyText + bytes[at];
    }
  }
}

// A branch, since reading a length that is not needed would make the next step wait for it.
CBORSEEK_INLINE size_t passUsual(const LayoutStep& step, const uint8_t* value, size_t at) {
  const size_t end = at + step.size + step.usualHop.size;
  if (step.usualHop.lengthMask == 0) [[likely]]
    return end;
  return end + value[at + 1];
}

}  // namespace

// Each step depends on the size of the value before it, so that size is computed with as few
// instructions as possible.
CBORSEEK_INLINE bool Layouts::walk(ByteView window, uint16_t* starts, Fit& fit) const {
  const uint8_t* bytes = window.data();
  const size_t last = window.size() - LayoutStep::kWidth;
  const LayoutStep* step = steps_.data();
  uint16_t* start = starts;
  unsigned inside = 0;
  for (size_t at = 0; at <= last; ++step) {
    for (; !matches(bytes + at, *step); step += step->rival) {
      if (step->rival == 0) return false;
    }
    prefetch(bytes + at, ahead_);
    *start++ = static_cast<uint16_t>(at);
    const uint8_t* value = bytes + step->size;
    if (step->tail == LayoutStep::Tail::ShortText && isShortText(value[at]))
      at = at + step->size + 1 - kEmptyText + value[at];
    else if (step->tail == LayoutStep::Tail::Usual && value[at] == step->usual)
      at = passUsual(*step, value, at);
    else if (step->tail != LayoutStep::Tail::None) at = passValue(window, at + step->size, inside);
    else at += step->size;
    if (step->endsRecord) {
      fit.starts = starts;
      fit.mayHaveTags = (inside & kTagInside) != 0 || step->mayHaveTags;
      fit.mayHideMaps = (inside & kMapInside) != 0;
      fit.steps = static_cast<uint16_t>(start - starts);
      fit.size = static_cast<uint16_t>(at);
      fit.layout = static_cast<uint16_t>(step - steps_.data());
      return at <= window.size();
    }
  }
  return false;
}

std::span<const Layouts::Fit> Layouts::extendRun(ByteView bytes, uint64_t count, uint64_t stop) {
  const size_t most = steps_.empty() ? 0 : std::min<uint64_t>(count, kLongestRun - fitted_);
  Fit* const run = run_.data() + fitted_;
  size_t fitted = 0;
  size_t started = started_;
  for (size_t at = 0; fitted < most && bytes.size() - at >= LayoutStep::kWidth;) {
    Fit& fit = run[fitted];
    const ByteView window = bytes.subspan(at, std::min(bytes.size() - at, kLongestRecord));
    if (!walk(window, &starts_[started], fit)) break;
    ++fitted;
    at += fit.size;
    started += fit.steps;
    if (at >= stop || started > kMostStarts - LayoutTrie::kLongestPath) break;
  }
  started_ = started;
  fitted_ += fitted;
  fits_ += fitted;
  if (fitted == 0) miss(bytes.first(std::min(bytes.size(), kLongestRecord)));
  return {run, fitted};
}

Layouts::Spot Layouts::Fit::spotOf(size_t offset) const {
  const uint16_t* start = std::upper_bound(starts, starts + steps, offset) - 1;
  return {static_cast<uint16_t>(start - starts), static_cast<uint16_t>(offset - *start)};
}

bool Layouts::isOpaque(const Fit& fit, size_t offset) const {
  const Spot spot = fit.spotOf(offset);
  size_t step = fit.layout;
  for (size_t depth = fit.steps - 1U; depth > spot.step; --depth) step -= steps_[step].parent;
  return spot.distance >= steps_[step].size;
}

void Layouts::miss(ByteView bytes) {
  constexpr uint64_t kFirstSample = 16;
  if (++misses_ == kMissesPerReview) {
    isOutdated_ = fits_ < kMissesPerReview;
    if (isOutdated_) return;
    misses_ = fits_ = 0;
  }

  if (bytes.size() <= LayoutStep::kWidth) return;
  bytes = bytes.first(bytes.size() - LayoutStep::kWidth);
  const size_t size = skipRare(bytes, 0);
  // Only the first records are a fair sample: later it sees just those that are new.
  const bool taught = size != kNowhere && trie_.learn(bytes.first(size), steps_.empty() ? 64 : 1);
  if (taught || overdue_ != 0) ++overdue_;
  isOutdated_ = overdue_ >= (steps_.empty() ? kFirstSample : 1 + trie_.size() / 8);
}

void Layouts::update() {
  isOutdated_ = false;
  overdue_ = 0;
  if (misses_ == kMissesPerReview) return startOver();
  steps_ = trie_.compile();
  run_.resize(kLongestRun);
  starts_.resize(kMostStarts);
  renumber();
}

void Layouts::renumber() {
  static std::atomic<uint64_t> generations = 0;
  generation_ = ++generations;
}

// Every other attempt learns only top-level keys, in case it is a nested map that never repeats.
void Layouts::startOver() {
  constexpr uint64_t kFirstRest = 1 << 14;
  constexpr unsigned kMostDoublings = 6;
  const bool flat = ++attempts_ % 2 == 1;
  trie_ = LayoutTrie(flat ? 1 : kDeepest);
  steps_.clear();
  misses_ = fits_ = 0;
  rest_ = flat ? 0 : kFirstRest << std::min(attempts_ - 2, kMostDoublings);
}

}  // namespace cborseek
