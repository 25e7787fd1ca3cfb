#include "query/order/ranking.hpp"

#include <algorithm>
#include <functional>

#include "base/error.hpp"

namespace cborseek {
namespace {

// Dropping keys past the limit waits until there are about as many again.
bool isWellPast(uint64_t count, uint64_t limit) {
  constexpr uint64_t kSlack = 256;
  return count > kSlack && (count - kSlack) / 2 > limit;
}

uint64_t prefixOf(ByteView key) { return loadBig(key.data(), KeySorter::kPrefixBytes); }

void appendToRun(Buffer& run, ByteView key) {
  run.appendLittle(key.size(), sizeof(uint32_t));
  run.append(key);
}

}  // namespace

void KeySorter::add(ByteView key) {
  if (!bound_.empty() && asText(key) >= bound_) return;
  if (bytes_.size() + key.size() > UINT32_MAX)
    throw Error(code::kLimit, "the keys to sort take over 4 GiB; narrow the query");
  entries_.push_back(
      {prefixOf(key), static_cast<uint32_t>(bytes_.size()), static_cast<uint32_t>(key.size())});
  bytes_.append(key);
  if (isWellPast(entries_.size(), limit_)) keepFirst();
}

void KeySorter::keepFirst() {
  const auto cut = entries_.begin() + static_cast<ptrdiff_t>(limit_);
  std::ranges::nth_element(entries_, cut, before());
  bound_ = textOf(*cut);
  entries_.erase(cut, entries_.end());
  Buffer kept;
  for (Entry& entry : entries_) {
    kept.append(textOf(entry));
    entry.offset = static_cast<uint32_t>(kept.size() - entry.size);
  }
  bytes_ = std::move(kept);
}

Buffer KeySorter::takeSorted() {
  if (entries_.size() > limit_) keepFirst();
  std::ranges::sort(entries_, before());
  Buffer run;
  run.room(bytes_.size() + (entries_.size() + 1) * sizeof(uint32_t));
  for (const Entry entry : entries_) appendToRun(run, asBytes(textOf(entry)));
  entries_.clear();
  bytes_.clear();
  return run;
}

void Ranking::add(Buffer run) {
  if (run.empty()) return;
  for (ByteView rest = run.view(); !rest.empty(); ++count_)
    rest = rest.subspan(sizeof(uint32_t) + load<uint32_t>(rest.data()));
  bytes_ += run.size();
  push(runs_.emplace_back(std::move(run)).view());
  if (!isWellPast(count_, left_)) return;

  Ranking all = std::exchange(*this, Ranking(left_));
  Buffer first;
  while (all.size() != 0) appendToRun(first, all.pop());
  add(std::move(first));
}

ByteView Ranking::pop() {
  std::ranges::pop_heap(heap_, std::greater());
  const Rest least = heap_.back();
  heap_.pop_back();
  --count_;
  --left_;
  const ByteView rest = least.bytes.subspan(sizeof(uint32_t) + least.key().size());
  if (!rest.empty()) push(rest);
  return least.key();
}

void Ranking::push(ByteView bytes) {
  heap_.push_back({bytes, prefixOf(bytes.subspan(sizeof(uint32_t)))});
  std::ranges::push_heap(heap_, std::greater());
}

}  // namespace cborseek
