#include "read/items.hpp"

#include "cbor/wire/skipper.hpp"
#include "index/frame.hpp"
#include "storage/os/file.hpp"

namespace cborseek {
namespace {

// Short enough that a reader on another thread is not kept waiting for the lock.
constexpr uint64_t kScanStep = 4 * StableSource::kScan;

}  // namespace

void Items::scanMore() {
  const StableSource stable(source_, StableSource::kScan);
  Reader in(stable, dataEnd_);
  ItemScanner::Rules rules = rules_;
  rules.before = extent_.lastKind;
  ItemScanner scanner(in, extent_.end, rules);
  bool finished = true;
  try {
    finished = scanStep(scanner);
  } catch (const Error& error) {
    // An appender cuts a torn tail off after the last whole item. Any other cut loses records.
    const File* file = source_.plainFile();
    if (error.code != code::kFileChanged || !rules_.unsealed || file == nullptr) throw;
    if (extent_.end == 0 || file->size() != extent_.end) throw;
  }

  extent_.damage = scanner.damage();
  if (extent_.damage) extent_.damage->item = extent_.positions.count();
  source_.watch(extent_.end);
  complete_.store(finished, std::memory_order_release);
}

// Returns whether no item is left.
bool Items::scanStep(ItemScanner& scanner) {
  for (const uint64_t pause = extent_.end + kScanStep; extent_.end < pause || scanner.stopped();) {
    const uint64_t framesBefore = scanner.strayFrames();
    const std::optional<Item> item = scanner.next();
    if (!item) return true;
    if (scanner.strayFrames() != framesBefore) [[unlikely]] {
      if (!isStray(item->span)) return true;
      ++extent_.strayFrames;
    }
    extent_.positions.add(item->span.begin);
    extent_.end = item->span.end;
    extent_.lastKind = item->kind;
  }
  return false;
}

// A scan may also meet the frame of a writer that has sealed the log since it was opened. That one
// is last in the file and points at itself, or by now has been replaced with records.
bool Items::isStray(Span frame) const {
  const File* file = source_.plainFile();
  if (!rules_.unsealed || file == nullptr) return true;
  const bool last = file->size() <= frame.end;
  const StableSource fresh(source_, StableSource::kPeek);
  Reader in(fresh, frame.end);
  try {
    return hasFramePrefix(in, frame.begin) && skip(in, frame.begin) == frame.end &&
           (!last || readTrailer(in, frame.end) != frame.begin);
  } catch (const Error&) {
    return false;
  }
}

std::optional<Items::Anchor> Items::scanFor(uint64_t position) {
  const std::scoped_lock lock(mutex_);
  while (!complete() && position >= extent_.positions.count()) scanMore();
  return find(position);
}

const Items::Extent& Items::all(Progress* progress) {
  while (!complete()) {
    if (const std::scoped_lock lock(mutex_); !complete()) scanMore();
    if (progress != nullptr) progress->report(knownEnd());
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

uint64_t Items::knownEnd() {
  const std::scoped_lock lock(mutex_);
  return extent_.end;
}

Items::Extent Items::copy() {
  const std::scoped_lock lock(mutex_);
  return extent_;
}

void Items::throwDamage() const {
  if (extent_.damage) throw Error(*extent_.damage);
}

}  // namespace cborseek
