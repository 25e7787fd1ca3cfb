#include "query/matches.hpp"

namespace cborseek {

void Matches::start(const Chunk& chunk, Turn turn) {
  chunk_ = chunk;
  turn_ = turn;
  position_ = kOpenEnd;
  stoppedAt_.reset();
  ends_.clear();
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

Place Matches::firstPlace() {
  Place place = chunk_.anchor;
  if (const uint64_t before = chunk_.positions.begin - chunk_.anchorPosition; before != 0)
    place.offset = skip(resolver_.reader(), part_.snapshot->nodes(), place.offset, before);
  return place;
}

}  // namespace cborseek
