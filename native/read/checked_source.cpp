#include "read/checked_source.hpp"

namespace cborseek {

CheckedSource::CheckedSource(const Source& content, const Checksums& sums, const PokeWatch* watch)
    : content_(content),
      sums_(sums),
      watch_(watch),
      data_(sums.data()),
      units_(sums.units()),
      checked_(units_ / 64 + 1),
      unchecked_(units_) {}

Window CheckedSource::scanWindow(Span span, uint64_t ahead) const {
  Window window = content_.window(span);
  return isAllChecked() ? window : admit(std::move(window), span, ahead);
}

Window CheckedSource::stableWindow(Span span, uint64_t ahead) const {
  if (isAllChecked() || span.begin < data_.begin || span.end > data_.end)
    return admit(content_.stableWindow(span, ahead), span, ahead);
  // Whole pages, so that one read serves the check and the caller.
  const uint64_t early = (span.begin - data_.begin) % kPageBytes;
  const uint64_t pages = divideUp(early + std::max(span.size(), ahead), kPageBytes);
  const Window window = content_.stableWindow({span.begin - early, span.end}, pages * kPageBytes);
  return admit(window, span, ahead);
}

void CheckedSource::want(Span span) const {
  const Span within{std::max(span.begin, data_.begin), std::min(span.end, data_.end)};
  if (within.begin >= within.end) return content_.want(span);
  const Span units{sums_.unitAt(within.begin), sums_.unitAt(within.end - 1) + 1};
  content_.want({std::min(span.begin, sums_.spanOf(units.begin).begin),
                 std::max(span.end, sums_.spanOf(units.end - 1).end)});
  // A scan checks a little past where it reads.
  sums_.want({units.begin, std::min(units.end + 4 * StableSource::kScan / kPageBytes, units_)});
}

// These two look at one word or two, which is far enough for a window.
uint64_t CheckedSource::checkedBefore(uint64_t unit) const {
  if (unit == 0) return 0;
  const uint64_t word = checked_[(unit - 1) / 64].load(std::memory_order_relaxed);
  return static_cast<uint64_t>(std::countl_one(word << (63 - (unit - 1) % 64)));
}

uint64_t CheckedSource::checkedFrom(uint64_t unit) const {
  const auto run = [&](uint64_t from) {
    const uint64_t word = checked_[from / 64].load(std::memory_order_relaxed);
    return static_cast<uint64_t>(std::countr_one(word >> (from % 64)));
  };
  const uint64_t first = run(unit);
  return first + run(unit + first);
}

bool CheckedSource::passes(uint64_t unit, const Window& window) const {
  if (isChecked(unit)) return true;
  const Span span = sums_.spanOf(unit);
  const bool within = span.begin >= window.begin && span.end <= window.begin + window.bytes.size();
  const MemorySource held(window.bytes, window.begin);
  const StableSource stable(content_, std::min(span.size(), StableSource::kScan));
  Reader in(within ? static_cast<const Source&>(held) : stable);
  return isReadable(sums_.judge(unit, in));
}

// A word at a time, since threads contend for each atomic write.
void CheckedSource::markChecked(Span units) const {
  for (uint64_t count = 0; units.begin < units.end; units.begin += count) {
    count = std::min(units.size(), 64 - units.begin % 64);
    const uint64_t bits = UINT64_MAX >> (64 - count) << (units.begin % 64);
    std::atomic<uint64_t>& word = checked_[units.begin / 64];
    if ((bits & ~word.load(std::memory_order_relaxed)) == 0) continue;
    const uint64_t fresh = bits & ~word.fetch_or(bits, std::memory_order_relaxed);
    unchecked_.fetch_sub(static_cast<uint64_t>(std::popcount(fresh)), std::memory_order_relaxed);
  }
}

// Checks what `span` needs, and up to `ahead` bytes more, and cuts the window to what has passed.
Window CheckedSource::admit(Window window, Span span, uint64_t ahead) const {
  if (isAllChecked()) return window;
  Span allowed{window.begin, window.begin + window.bytes.size()};
  if (span.size() == 0) {
    allowed = span;
  } else if (span.begin >= data_.end) {
    allowed.begin = std::max(allowed.begin, data_.end);
  } else if (span.end <= data_.begin) {
    allowed.end = std::min(allowed.end, data_.begin);
  } else {
    const uint64_t first = sums_.unitAt(std::max(span.begin, data_.begin));
    uint64_t end = sums_.unitAt(std::min(span.end, data_.end) - 1) + 1;
    const uint64_t before = checkedBefore(first);
    for (uint64_t unit = first; unit < end; ++unit) {
      if (!passes(unit, window)) throw mismatchInRead(sums_.spanOf(unit), span.begin);
    }
    const uint64_t reach = std::min(span.begin + ahead, allowed.end);
    while (end < units_ && sums_.spanOf(end).end <= reach && passes(end, window)) ++end;
    markChecked({first, end});
    end += checkedFrom(end);
    if (first != before)
      allowed.begin = std::max(allowed.begin, sums_.spanOf(first - before).begin);
    if (end < units_) allowed.end = std::min(allowed.end, sums_.spanOf(end).begin);
  }
  window.bytes = window.bytes.subspan(allowed.begin - window.begin, allowed.size());
  window.begin = allowed.begin;
  return window;
}

}  // namespace cborseek
