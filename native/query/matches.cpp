#include "query/matches.hpp"

namespace cborseek {

void Matches::start(const Chunk& chunk, Turn turn) {
  chunk_ = chunk;
  turn_ = turn;
  position_ = kOpenEnd;
  stoppedAt_.reset();
  ends_.clear();
  search_.reset();
  // The strings that an array's records refer to may lie in other records.
  leapFrom_ = chunk.verdict == Verdict::Maybe && !part_.array && search_.possible() ? 0 : kNever;
  leaps_ = leapt_ = clearUntil_ = 0;
}

// Moves on to the anchor before the next place where a record may match. Where such places turn out
// to be everywhere, the rest of the chunk is read without searching.
uint64_t Matches::leap(uint64_t offset) {
  constexpr uint64_t kTrialLeaps = 32;
  Items& items = part_.snapshot->items();
  if (leaps_++ == 0)
    searchEnd_ = items.anchorFor(chunk_.positions.end - 1).value_or(Items::Anchor{}).offset;
  const uint64_t hit = search_.next(resolver_.reader(), {offset, searchEnd_});
  clearUntil_ = hit;
  const Items::Anchor anchor = items.anchorAround(hit);
  if (anchor.position > position_ && anchor.position < chunk_.positions.end) {
    leapt_ += anchor.position - position_;
    position_ = anchor.position;
    offset = anchor.offset;
  }
  const bool pays = leaps_ < kTrialLeaps || leapt_ > (position_ - chunk_.positions.begin) / 2;
  leapFrom_ = pays && hit < searchEnd_ ? hit + 1 : kNever;
  return offset;
}

void Matches::locate(Error& error) const {
  if (error.offset && !error.item && !part_.array && position_ != kOpenEnd) error.item = position_;
}

void Matches::findEnds(FieldReader& fields, Place record) {
  if (part_.array) return;
  // Lanes cost about half of a skip, so they pay only if they spare more than that.
  const uint64_t looked = fields.look(resolver_, record) - record.offset;
  if (looked > chunk_.bytes / chunk_.positions.size() * 3 / 5) return;
  ends_.find(part_.snapshot->items(), resolver_.reader(), {position_, chunk_.positions.end},
             record.offset);
}

uint64_t Matches::firstOffset() {
  const uint64_t before = chunk_.positions.begin - chunk_.anchorPosition;
  if (before == 0) return chunk_.anchor.offset;
  return skip(resolver_.reader(), part_.snapshot->nodes(), chunk_.anchor.offset, before);
}

}  // namespace cborseek
