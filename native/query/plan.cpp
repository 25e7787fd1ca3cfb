#include "query/plan.hpp"

#include "cbor/resolve/children.hpp"
#include "read/revisions.hpp"

namespace cborseek {
namespace {

// Bounds the time between two looks for a cancellation, and the matches that wait to be reversed.
constexpr uint64_t kMostRecords = 1 << 16;

uint64_t recordsIn(uint64_t bytes, uint64_t recordBytes) {
  return std::clamp<uint64_t>(bytes / std::max<uint64_t>(recordBytes, 1), 1, kMostRecords);
}

}  // namespace

Plan::Plan(const Part& part, bool reverse)
    : part_(part), items_(part.snapshot->items()), reverse_(reverse) {
  if (!part.array) return;
  navigator_ = std::make_unique<Navigator>(part.snapshot, part.structuralTags);
  navigator_->enter(part.item);
  array_ = navigator_->open(*part.array);
  if (array_->kind != Kind::Array)
    fail(code::kWrongType, "only an array reads as a sequence", array_->head);
}

std::optional<uint64_t> Plan::knownCount() const {
  if (array_) {
    // A count that the data cannot hold is found out by reading.
    const bool credible = navigator_->resolver().reader().contains(array_->body, array_->argument);
    return credible && !array_->indefinite ? std::optional(array_->argument) : std::nullopt;
  }
  return items_.knownCount();
}

// The lesser of `end` and the number of records. It scans that far, and throws damage on the way.
uint64_t Plan::countUpTo(uint64_t end, Progress* progress) {
  if (array_) return navigator_->element(*array_, end - 1) ? end : navigator_->length(*array_);
  uint64_t known = items_.known();
  for (; known < end && items_.anchorFor(known); known = items_.known()) {
    if (progress != nullptr) progress->report(progress->done());
  }
  return std::min(known, end);
}

void Plan::prepare(const Filter& filter, std::shared_ptr<Summaries> summaries, const Needs& needs,
                   Progress& progress, bool exact) {
  if (part_.picks) return preparePicks(*part_.picks);
  Span range = part_.range;
  if (range.begin >= range.end) return;
  // A checkpoint leaves little to scan, and a known count lets a counter take any records.
  const Checkpoint* checkpoint = part_.snapshot->checkpoint();
  constexpr uint64_t kShortTail = uint64_t{4} << 20;
  if (checkpoint != nullptr && !array_ &&
      part_.snapshot->data().end - items_.knownEnd() < kShortTail)
    items_.all();
  std::optional<uint64_t> count = knownCount();
  if (!count && (exact || reverse_)) count = countUpTo(range.end, &progress);
  if (!count && !array_) countUpTo(range.begin, &progress);
  range.end = std::min(range.end, count.value_or(kOpenEnd));
  if (range.begin >= range.end) return;

  summaries_ = std::move(summaries);
  stretches_ = prune(part_, summaries_.get(), filter, range, count.has_value(), needs);
  if (needs.counter != nullptr) needs.counter->finish();
  std::ranges::copy_if(stretches_, std::back_inserter(wanted_), &Stretch::needsReading);
  restart();
}

void Plan::preparePicks(std::span<Pick> picks) {
  if (picks.empty()) return;
  for (const Pick& pick : picks) {
    const uint64_t position = pick.position - part_.first;
    stretches_.push_back({{position, position + 1}, Verdict::All});
  }
  wanted_ = {{{0, picks.size()}, Verdict::All}};
  if (array_ || picks[0].revision == revisionMarkOf(*part_.snapshot)) return;

  // A dataset has taken in a rewrite of the file, which keeps positions and moves records.
  Navigator navigator(part_.snapshot);
  for (Pick& pick : picks) {
    const std::optional<uint64_t> offset = navigator.item(pick.position - part_.first);
    if (!offset)
      throw Error(code::kFileChanged, "the file has lost records since they were sorted");
    pick.offset = *offset;
  }
}

uint64_t Plan::cost() const {
  // Below this size the number of records sets the time.
  constexpr uint64_t kLeastRecordBytes = 64;
  constexpr uint64_t kBytesOfStoredRecord = 16;
  const uint64_t recordBytes =
      std::max(items_.knownEnd() / std::max<uint64_t>(items_.known(), 1), kLeastRecordBytes);
  uint64_t bytes = 0;
  for (const Stretch& stretch : wanted_)
    bytes += stretch.positions.size() *
             (stretch.route == Route::Columns ? kBytesOfStoredRecord : recordBytes);
  return bytes;
}

const Stretch* Plan::current() const {
  const auto after = std::ranges::partition_point(wanted_, [&](const Stretch& stretch) {
    return reverse_ ? stretch.positions.begin < boundary_ : stretch.positions.end <= boundary_;
  });
  if (reverse_) return after == wanted_.begin() ? nullptr : &*std::prev(after);
  return after == wanted_.end() ? nullptr : &*after;
}

std::optional<Chunk> Plan::next(uint64_t bytes, bool wholeStripes) {
  const Stretch* stretch = current();
  if (stretch == nullptr) return {};
  if (wholeStripes && stretch->route != Route::Records) bytes = UINT64_MAX;
  Span left = stretch->positions;
  if (reverse_) left.end = std::min(left.end, boundary_);
  else left.begin = std::max(left.begin, boundary_);

  std::optional<Chunk> chunk =
      part_.picks ? cutPicks(left, bytes)
      : array_    ? whileWhole(part_.snapshot->source(), [&] { return cutElements(left, bytes); })
                  : cutItems(left, bytes);
  if (chunk) {
    chunk->verdict = stretch->verdict;
    chunk->route = stretch->route;
    chunk->stripe = stretch->stripe;
    chunk->summaries = summaries_.get();
  }
  if (reverse_) boundary_ = chunk ? chunk->positions.begin : 0;
  else boundary_ = chunk ? chunk->positions.end : kOpenEnd;
  return chunk;
}

Chunk Plan::cutPicks(Span left, uint64_t bytes) {
  // Reaching a record costs about as much as reading so many bytes in order.
  constexpr uint64_t kSeekBytes = 256;
  Chunk chunk{{left.begin, left.begin}, {}, {}, left.begin, 0};
  while (chunk.positions.end < left.end && (chunk.bytes == 0 || chunk.bytes < bytes))
    chunk.bytes += (*part_.picks)[chunk.positions.end++].size + kSeekBytes;
  if (array_) chunk.anchor = Children(navigator_->resolver(), *array_).value();
  return chunk;
}

// Chunks meet at anchors, so that no thread skips what another reads.
std::optional<Chunk> Plan::cutItems(Span left, uint64_t bytes) {
  const uint64_t first = reverse_ ? left.end - 1 : left.begin;
  if (countUpTo(first + 1) <= first) return {};
  Items::Anchor anchor = *items_.anchorFor(first);
  uint64_t records = recordsIn(bytes, anchor.itemSize);

  if (reverse_) {
    anchor = *items_.anchorFor(left.end - std::min(records, left.size()));
    if (const uint64_t join = items_.runAround(first).begin; anchor.position < join)
      anchor = *items_.anchorFor(join);
    left.begin = std::max(left.begin, anchor.position);
  } else {
    for (;; records *= 2) {
      const uint64_t wanted = std::min(left.end, first + records);
      uint64_t reached = 0;
      try {
        reached = countUpTo(wanted + 1);
      } catch (const Error&) {
        // A joined log's checksums can condemn records that were known a moment ago.
        if (items_.known() <= first) throw;
        // The records before the damage come first. The next chunk meets it again.
        reached = std::min(wanted + 1, items_.known());
      }
      const bool last = wanted == left.end || reached <= wanted;
      const uint64_t end = last ? std::min(wanted, reached) : items_.anchorFor(wanted)->position;
      if (end <= first) continue;
      left.end = std::min(end, items_.runAround(first).end);
      break;
    }
  }
  return Chunk{left, {}, {anchor.offset}, anchor.position, left.size() * anchor.itemSize};
}

std::optional<Chunk> Plan::cutElements(Span left, uint64_t bytes) {
  if (!array_->indefinite) left.end = std::min(left.end, array_->argument);
  if (left.begin >= left.end) return {};
  const uint64_t records = std::min(recordsIn(bytes, elementBytes_), left.size());
  if (reverse_) left.begin = left.end - records;
  else left.end = left.begin + records;

  const std::optional<Place> first = navigator_->element(*array_, left.begin);
  if (!first) return {};
  if (left.begin != 0) elementBytes_ = (first->offset - array_->body) / left.begin;
  return Chunk{left, {}, *first, left.begin, records * elementBytes_, array_->indefinite};
}

}  // namespace cborseek
