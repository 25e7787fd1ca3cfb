#include "read/items.hpp"

#include "cbor/wire/skipper.hpp"
#include "index/frame.hpp"
#include "read/joined_logs.hpp"
#include "storage/os/file.hpp"

namespace cborseek {
namespace {

// Short enough that a reader on another thread is not kept waiting for the lock.
constexpr uint64_t kScanStep = 4 * StableSource::kScan;

// Nothing if the items from the anchor on cannot be read.
std::optional<Span> itemAt(uint64_t position, Items::Anchor anchor, Reader& in,
                           const NodeTable& nodes) {
  try {
    const uint64_t begin = skip(in, nodes, anchor.offset, position - anchor.position);
    return Span{begin, skip(in, nodes, begin)};
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

Items::Anchor Items::Extent::afterJoins(Anchor anchor, uint64_t position) const {
  const auto after = std::ranges::upper_bound(joins, position, {}, &Anchor::position);
  if (after == joins.begin() || after[-1].position <= anchor.position) return anchor;
  return {after[-1].position, after[-1].offset, anchor.itemSize};
}

void Items::Extent::findLastItem(Reader& in, const NodeTable& nodes) {
  frameBytes = 0;
  if (positions.count() == 0) return;
  const uint64_t last = positions.count() - 1;
  if (const std::optional<Span> item = itemAt(last, anchorFor(last), in, nodes))
    lastKind = static_cast<Kind>(in.byte(item->begin) >> 5);
}

bool Items::stillEndIn(Reader& in, const NodeTable& nodes) {
  const std::scoped_lock lock(mutex_);
  const uint64_t count = paged() ? counted() : extent_.positions.count();
  if (count == 0) return true;
  const Anchor anchor =
      paged() ? pagedAnchor((count - 1) / stride()) : extent_.anchorFor(count - 1);
  const std::optional<Span> last = itemAt(count - 1, anchor, in, nodes);
  return last && last->end == extent_.end;
}

Items::Anchor Items::anchorAround(uint64_t offset) {
  if (paged()) return pagedAnchor(std::max<uint64_t>(pages_->countBefore(offset + 1), 1) - 1);
  std::unique_lock lock(mutex_, std::defer_lock);
  if (!complete()) lock.lock();
  return knownAnchorAround(offset);
}

Items::Anchor Items::knownAnchorAround(uint64_t offset) const {
  const Positions view = extent_.positions.view();
  const uint64_t k = std::max<uint64_t>(view.anchors.countBefore(offset + 1), 1) - 1;
  Anchor anchor{k * view.stride, view.anchors[k], extent_.end / view.count};
  const auto after = std::ranges::upper_bound(extent_.joins, offset, {}, &Anchor::offset);
  return after == extent_.joins.begin() ? anchor : extent_.afterJoins(anchor, after[-1].position);
}

Span Items::bytesOf(Span positions) {
  const uint64_t after = divideUp(positions.end, stride());
  if (paged()) pages_->load({positions.begin / stride(), after});
  const Anchor end{0, extent_.end, 0};
  return {find(positions.begin).value_or(end).offset, find(after * stride()).value_or(end).offset};
}

Span Items::runAround(uint64_t position) {
  const std::scoped_lock lock(mutex_);
  const std::vector<Anchor>& joins = extent_.joins;
  const auto after = std::ranges::upper_bound(joins, position, {}, &Anchor::position);
  return {after == joins.begin() ? 0 : after[-1].position,
          after == joins.end() ? UINT64_MAX : after->position};
}

// A length that has grown makes one unfinished item of all that follows. That shows in a long run
// of items within it, to the very end, that all start as it and the records before it do.
bool Items::swallowsRecords(Reader& in) const {
  constexpr uint64_t kStart = 3;
  constexpr uint64_t kLongRun = 16;
  constexpr uint64_t kReach = uint64_t{64} << 10;
  const uint64_t tail = extent_.end + extent_.frameBytes;
  if (extent_.positions.count() == 0 || dataEnd_ - tail < kStart * kLongRun) return false;
  try {
    const std::string start(
        asText(in.read(extent_.anchorFor(extent_.positions.count() - 1).offset, kStart)));
    const size_t found = asText(in.read(tail, std::min(dataEnd_ - tail, kReach))).find(start, 1);
    if (found == std::string_view::npos) return false;
    uint64_t count = 0;
    for (uint64_t at = tail + found; at != dataEnd_; at = skip(in, at), ++count) {
      // Only the first byte of a map counts its entries.
      if (asText(in.read(at + 1, kStart - 1)) != std::string_view(start).substr(1)) return false;
    }
    return count >= kLongRun &&
           asText(in.read(tail + 1, kStart - 1)) == std::string_view(start).substr(1);
  } catch (const Error&) {
    return false;
  }
}

void Items::scanMore() {
  const StableSource stable(source_, StableSource::kScan);
  Reader in(stable, dataEnd_);
  ItemScanner::Rules rules = rules_;
  rules.before = extent_.lastKind;
  Layouts layouts(0);
  rules.layouts = &layouts;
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
  if (finished && !extent_.damage) extent_.damage = source_.cut();
  if (finished && !extent_.damage && rules_.unsealed && swallowsRecords(in)) {
    extent_.damage =
        Error(code::kDamaged,
              "a record's length reaches past the end of the file, over whole records; "
              "`cborseek recover --salvage` copies them out",
              extent_.end);
  }
  if (finished && extent_.uncheckedFrom && stoppedShortOfFrame()) extent_.seemsJoined = true;
  if (mustCheckJoined()) checkJoined();
  if (badPage_ && (finished || extent_.end > badPage_->begin)) {
    stopAt(*badPage_);
    finished = true;
  }
  if (finished && !extent_.damage && extent_.end < extent_.joinedDataEnd) {
    extent_.damage = Error(
        code::kDamaged,
        "an unfinished item hides the joined log after it; `cborseek recover` copies that out",
        extent_.end);
  }
  if (extent_.damage) extent_.damage->item = counted();
  source_.watch(extent_.end);
  complete_.store(finished, std::memory_order_release);
}

// Damage in a joined log can end the scan before its frame, or make a torn tail of all the rest.
bool Items::stoppedShortOfFrame() const {
  return extent_.damage || holdsFrame(source_, extent_.end + extent_.frameBytes);
}

void Items::checkJoined() {
  const std::vector<JoinedLog> logs = findJoinedLogs(source_, extent_.uncheckedFrom.value_or(0));
  badPage_ = firstBadPage(source_, logs);
  joinedChecked_ = true;
  // The next snapshot of the file must find a bad page again, and need not look at sound logs.
  if (badPage_) return;
  extent_.seemsJoined = false;
  if (logs.empty()) return;
  extent_.uncheckedFrom = logs.back().frame.span.end;
  extent_.joinedDataEnd = logs.back().frame.span.begin;
}

// The scan may already have passed the page, so the items from there on are hidden.
void Items::stopAt(Span badPage) {
  if (extent_.damage && extent_.damage->offset < badPage.begin) return;
  extent_.damage = mismatchInRead(badPage, badPage.begin);
  if (extent_.end <= badPage.begin) return;

  const Anchor anchor = knownAnchorAround(badPage.begin);
  const StableSource stable(source_, StableSource::kPeek);
  Reader in(stable, badPage.begin);
  soundItems_ = anchor.position;
  for (Skipper item(anchor.offset);
       item.offset() < in.end() && !hasFramePrefix(in, item.offset()) && item.advance(in);
       item = Skipper(item.offset()))
    ++soundItems_;
}

// Returns whether no item is left.
bool Items::scanStep(ItemScanner& scanner) {
  for (const uint64_t pause = extent_.end + kScanStep; extent_.end < pause || scanner.stopped();) {
    const std::optional<Item> item = scanner.next();
    if (!item) return true;
    // A frame vouches for all before it, and may list another as a record.
    if (item->isFrame && rules_.unsealed) [[unlikely]] {
      if (!isStray(item->span)) return true;
      extent_.seemsJoined = true;
      extent_.frameBytes = item->span.end - extent_.end;
      continue;
    }
    if (item->span.begin != extent_.end) [[unlikely]] {
      extent_.joins.push_back({extent_.positions.count(), item->span.begin, 0});
      extent_.frameBytes = 0;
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
  if (file == nullptr) return true;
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
  while (!complete() && (position >= extent_.positions.count() || mustCheckJoined())) scanMore();
  return find(position);
}

const Items::Extent& Items::all(Progress* progress) {
  loadPages();
  while (!complete()) {
    if (const std::scoped_lock lock(mutex_); !complete()) scanMore();
    if (progress != nullptr) progress->report(knownEnd());
  }
  return extent_;
}

uint64_t Items::count() {
  if (!complete()) all();
  throwDamage();
  return counted();
}

uint64_t Items::known() {
  const std::scoped_lock lock(mutex_);
  return counted();
}

uint64_t Items::knownEnd() {
  const std::scoped_lock lock(mutex_);
  return extent_.end;
}

Items::Extent Items::copy() {
  loadPages();
  const std::scoped_lock lock(mutex_);
  return extent_;
}

void Items::loadPages() {
  if (!paged()) return;
  const std::scoped_lock lock(mutex_);
  if (extent_.positions.count() == 0) extent_.positions = pages_->whole();
}

void Items::throwDamage() const {
  if (extent_.damage) throw Error(*extent_.damage);
}

}  // namespace cborseek
