#include "query/matches.hpp"

#include "query/narrow.hpp"
#include "read/revisions.hpp"

namespace cborseek {
namespace {

Batch::Home homeOf(const Part& part) {
  return {.item = part.array ? std::optional(part.item) : std::nullopt,
          .structuralTags = part.structuralTags,
          .revision = revisionMarkOf(*part.snapshot)};
}

}  // namespace

Matches::Matches(const Part& part, const Filter& filter, const FieldSet& wanted, Layouts& layouts,
                 Watch& watch, bool reverse)
    : part_(part),
      filter_(filter),
      watch_(watch),
      reverse_(reverse),
      resolver_(part.snapshot->resolver()),
      feeder_(resolver_, layouts, homeOf(part), wanted, watch),
      batch_(feeder_.batch()),
      tested_(batch_, filter.fields),
      columns_(part, filter, wanted),
      search_(filter.root) {}

std::optional<uint64_t> Matches::feed(const Chunk& chunk, Sink::Intake& intake) {
  chunk_ = chunk;
  batch_.home.sample = chunk.anchor;
  if (part_.picks) {
    const auto picks = part_.picks->subspan(chunk.positions.begin, chunk.positions.size());
    const std::optional<size_t> fed = feeder_.feed(picks, intake);
    return fed ? std::optional(chunk.positions.begin + *fed) : std::nullopt;
  }
  // Columns serve a reversed scan only if its sink takes any order.
  if (!reverse_ || chunk.route == Route::Columns) {
    std::optional<Row> last;
    forEachBatch([&] { return !(last = feeder_.feed(intake)); });
    return last ? std::optional(batch_[*last].position - part_.first + 1) : std::nullopt;
  }

  std::vector<Pick> picks;
  forEachBatch([&] {
    for (const Row row : batch_.selection) picks.push_back(Pick::of(batch_, row));
    return true;
  });
  std::ranges::reverse(picks);
  const std::optional<size_t> fed = feeder_.feed(picks, intake);
  return fed ? std::optional(picks[*fed - 1].position - part_.first) : std::nullopt;
}

// Calls `take()` with each batch's matches selected, until that returns false.
template <class Take>
void Matches::forEachBatch(Take take) {
  startChunk();
  failure_ = nullptr;
  failedAt_ = kNever;
  while (position_ < chunk_.positions.end) {
    try {
      gather();
    } catch (const Error&) {
      batch_.blamed = part_.first + position_;
      noteFailure();
    }
    select();
    watch_.counts.hasMatch |= !batch_.selection.empty();
    if (!take()) return;
    if (!failure_) continue;
    batch_.blamed = failedAt_;
    std::rethrow_exception(failure_);
  }
}

void Matches::startChunk() {
  position_ = chunk_.positions.begin;
  batch_.blamed = kNever;
  isUntested_ = chunk_.verdict == Verdict::Maybe;
  const bool rests = chunk_.route == Route::Narrowed && rest_ != 0;
  rest_ -= rests ? 1 : 0;
  const bool isStored = chunk_.route != Route::Records && !rests && !columns_.isOutpaced();
  const ColumnUse* use = isStored ? columns_.open(chunk_) : nullptr;
  route_ = use != nullptr ? chunk_.route : Route::Records;
  if (route_ == Route::Narrowed) findCandidates(*use);
  if (route_ != Route::Records) return;
  const uint64_t before = position_ - chunk_.anchorPosition;
  startRecords(before == 0 ? chunk_.anchor.offset
                           : skip(resolver_.reader(), part_.snapshot->nodes(), chunk_.anchor.offset,
                                  before));
}

// Reads the rest of the chunk, which starts at this offset, record by record.
void Matches::startRecords(uint64_t offset) {
  route_ = Route::Records;
  offset_ = offset;
  ends_.clear();
  search_.reset();
  // The strings that an array's records refer to may lie in other records.
  const bool searches =
      isUntested_ && !part_.array && search_.possible() && chunk_.unsearched < chunk_.bytes;
  leapFrom_ = searches ? offset_ + chunk_.unsearched : kNever;
  leaps_ = leapt_ = clearUntil_ = 0;
}

void Matches::findCandidates(const ColumnUse& use) {
  // Seeking one record in three costs about as much as scanning them all.
  constexpr uint64_t kCostOfSeek = 3;
  constexpr unsigned kRestingChunks = 8;
  const Span positions = chunk_.positions;
  Selection& rows = batch_.selection;
  isUntested_ = !use.isWholeFilter;
  candidates_.clear();
  for (uint64_t first = positions.begin; first < positions.end; first += batch_.size()) {
    rows.selectFirst(columns_.start(batch_, resolver_, {first, positions.end}));
    if (!sift()) narrowByCells(use);
    for (const Row row : rows) candidates_.push_back(first + row);
  }
  watch_.counts.byColumns += positions.size();
  if (!use.isWholeFilter) watch_.counts.bySummaries += positions.size() - candidates_.size();
  if (candidates_.size() * kCostOfSeek > positions.size()) rest_ = kRestingChunks;
  candidates_.push_back(positions.end);
  std::ranges::reverse(candidates_);
  position_ = candidates_.back();
}

// Returns whether the filter was decided on the packed values of a stored batch. A `Watch` rules
// that out, since it needs every cell.
bool Matches::sift() { return watch_.rules() == nullptr && columns_.sift(batch_.selection); }

void Matches::narrowByCells(const ColumnUse& use) {
  tested_.fill();
  if (use.isWholeFilter) watch_.noteTested(tested_);
  try {
    for (const Condition* condition : use.conditions) narrow(*condition, tested_, batch_.selection);
  } catch (const Error&) {
    // The bad record is met again in its turn.
    isUntested_ = true;
    batch_.selection.selectFirst(batch_.size());
  }
}

// Fills the batch with the next records that may match.
void Matches::gather() {
  batch_.clear();
  if (route_ == Route::Columns && columns_.isOutpaced())
    startRecords(columns_.locate(part_.first + position_, true).begin);
  if (route_ == Route::Records) return gatherRecords();
  if (route_ == Route::Narrowed) return gatherCandidates();
  position_ += columns_.start(batch_, resolver_, {position_, chunk_.positions.end});
  watch_.counts.byColumns += batch_.size();
}

void Matches::gatherCandidates() {
  const auto locate = [&] { return columns_.locate(part_.first + position_, false).begin; };
  uint64_t offset = locate();
  batch_.start(resolver_, offset);
  do {
    const std::span<const Layouts::Fit> run = batch_.fit(offset, 1);
    const uint64_t size = run.empty() ? skip(resolver_.reader(), offset) - offset : run[0].size;
    batch_.add({part_.first + position_, offset, size, run.empty() ? nullptr : run.data()});
    candidates_.pop_back();
    position_ = candidates_.back();
  } while (position_ < chunk_.positions.end && batch_.hasRoomAt(offset = locate()));
}

void Matches::gatherRecords() {
  Reader& in = resolver_.reader();
  if (offset_ >= leapFrom_) leap();
  batch_.start(resolver_, offset_);
  const uint64_t begin = position_;
  const auto pass = [&](uint64_t size, const Layouts::Fit* fit) {
    if (offset_ + size > clearUntil_) batch_.add({part_.first + position_, offset_, size, fit});
    offset_ += size;
    ++position_;
  };
  do {
    if (chunk_.endsAtBreak && in.byte(offset_) == kBreak) {
      chunk_.positions.end = position_;
      break;
    }
    const auto run = batch_.fit(offset_, chunk_.positions.end - position_, leapFrom_ - offset_);
    for (const Layouts::Fit& fit : run) pass(fit.size, &fit);
    watch_.counts.byLayout += run.size();
    if (run.empty()) pass(endWithoutLayout() - offset_, nullptr);
    else ends_.clear();
  } while (position_ < chunk_.positions.end && offset_ < leapFrom_ && batch_.hasRoomAt(offset_));
  watch_.counts.bySearch += position_ - begin - batch_.size();
}

uint64_t Matches::endWithoutLayout() {
  constexpr uint64_t kRetryEvery = 64;
  Reader& in = resolver_.reader();
  if (ends_.empty() && position_ % kRetryEvery == 0 && batch_.layouts().resting() &&
      leapFrom_ == kNever && !part_.array)
    ends_.find(part_.snapshot->items(), in, {position_, chunk_.positions.end}, offset_);
  ++(ends_.empty() ? watch_.counts.bySkipping : watch_.counts.byLanes);
  return ends_.empty() ? skip(in, batch_.placeAt(offset_)) : ends_.take();
}

// Selects the matches that come before any bad record.
void Matches::select() {
  Selection& rows = batch_.selection;
  rows.selectFirst(batch_.size());
  if (!isUntested_ || (route_ == Route::Columns && sift())) return;
  tested_.fill();
  watch_.noteTested(tested_);
  const Selection filled = rows;
  for (;;) {
    try {
      return narrow(filter_.root, tested_, rows);
    } catch (const Error&) {
      noteFailure();
      rows = filled;
      rows.keep([&](Row row) { return batch_[row].position < failedAt_; });
    }
  }
}

void Matches::noteFailure() {
  failure_ = std::current_exception();
  failedAt_ = batch_.blamed;
}

// Moves on to the anchor before the next place where a record may match. Where such places turn out
// to be everywhere, the rest of the chunk is read without searching.
void Matches::leap() {
  constexpr uint64_t kTrialLeaps = 32;
  Items& items = part_.snapshot->items();
  if (leaps_++ == 0)
    searchEnd_ = items.anchorFor(chunk_.positions.end - 1).value_or(Items::Anchor{}).offset;
  const uint64_t hit = search_.next(resolver_.reader(), {offset_, searchEnd_});
  clearUntil_ = hit;
  const Items::Anchor anchor = items.anchorAround(hit);
  if (anchor.position > position_ && anchor.position < chunk_.positions.end) {
    leapt_ += anchor.position - position_;
    watch_.counts.bySearch += anchor.position - position_;
    position_ = anchor.position;
    offset_ = anchor.offset;
  }
  const bool pays = leaps_ < kTrialLeaps || leapt_ > (position_ - chunk_.positions.begin) / 2;
  leapFrom_ = pays && hit < searchEnd_ ? hit + 1 : kNever;
}

void Matches::locate(Error& error) const {
  if (error.offset && !error.item && !part_.array && batch_.blamed != kNever)
    error.item = batch_.blamed - part_.first;
}

}  // namespace cborseek
