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
      search_(filter.root) {}

std::optional<uint64_t> Matches::feed(const Chunk& chunk, Sink::Intake& intake) {
  chunk_ = chunk;
  batch_.home.sample = chunk.anchor;
  if (part_.picks) {
    const auto picks = part_.picks->subspan(chunk.positions.begin, chunk.positions.size());
    const std::optional<size_t> fed = feeder_.feed(picks, intake);
    return fed ? std::optional(chunk.positions.begin + *fed) : std::nullopt;
  }
  if (!reverse_) {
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
  position_ = chunk_.positions.begin;
  offset_ = chunk_.anchor.offset;
  batch_.blamed = kNever;
  if (const uint64_t before = position_ - chunk_.anchorPosition; before != 0)
    offset_ = skip(resolver_.reader(), part_.snapshot->nodes(), offset_, before);

  ends_.clear();
  search_.reset();
  // The strings that an array's records refer to may lie in other records.
  const bool searches = chunk_.verdict == Verdict::Maybe && !part_.array && search_.possible() &&
                        chunk_.unsearched < chunk_.bytes;
  leapFrom_ = searches ? offset_ + chunk_.unsearched : kNever;
  leaps_ = leapt_ = clearUntil_ = 0;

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

// Fills the batch with the next records that may match.
void Matches::gather() {
  Reader& in = resolver_.reader();
  batch_.clear();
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
  if (chunk_.verdict != Verdict::Maybe) return;
  tested_.fill();
  watch_.noteTested(tested_);
  for (;;) {
    try {
      return narrow(filter_.root, tested_, rows);
    } catch (const Error&) {
      noteFailure();
      rows.selectFirst(batch_.size());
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
