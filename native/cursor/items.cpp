#include "cursor/items.hpp"

namespace cborseek {
namespace {

// Short enough that a reader on another thread is not kept waiting for the lock.
constexpr uint64_t kScanStep = 4 * StableSource::kScan;

}  // namespace

void Items::scanMore() {
  const StableSource stable(source_, StableSource::kScan);
  Reader in(stable, dataEnd_);
  ItemScanner scanner(in, extent_.end, rules_);
  const uint64_t pause = extent_.end + kScanStep;
  bool finished = false;
  while (!finished && (extent_.end < pause || scanner.stopped())) {
    const std::optional<Item> item = scanner.next();
    finished = !item;
    if (item) {
      extent_.positions.add(item->span.begin);
      extent_.end = item->span.end;
    }
  }

  extent_.strayFrames += scanner.strayFrames();
  extent_.damage = scanner.damage();
  if (extent_.damage) extent_.damage->item = extent_.positions.count();
  source_.watch(extent_.end);
  complete_.store(finished, std::memory_order_release);
}

std::optional<Items::Anchor> Items::scanFor(uint64_t position) {
  const std::scoped_lock lock(mutex_);
  while (!complete() && position >= extent_.positions.count()) scanMore();
  return find(position);
}

const Items::Extent& Items::all(Progress* progress) {
  while (!complete()) {
    const std::scoped_lock lock(mutex_);
    if (!complete()) scanMore();
    if (progress != nullptr) progress->report(extent_.end);
  }
  return extent_;
}

uint64_t Items::count() {
  const uint64_t count = all().positions.count();
  throwDamage();
  return count;
}

uint64_t Items::known() {
  const std::scoped_lock lock(mutex_);
  return extent_.positions.count();
}

Items::Extent Items::copy() {
  const std::scoped_lock lock(mutex_);
  return extent_;
}

void Items::throwDamage() const {
  if (extent_.damage) throw Error(*extent_.damage);
}

}  // namespace cborseek
