#include "tools/edit/array_edits.hpp"

namespace cborseek {
namespace {

Head headOfKey(Key key) {
  const MemorySource source(key.encoded());
  Reader in(source);
  return readHead(in, 0);
}

uint64_t countElements(const Piece& array) {
  const Value value = array.open();
  Navigator& navigator = array.origin->navigator();
  navigator.resolver().reader().require(value.body, value.argument);
  return navigator.length(value);
}

// What looks like a torn tail may be a damaged length that hides every later record.
uint64_t countWholeLog(const Snapshot& log) {
  const uint64_t count = log.items().count();
  if (const uint64_t end = log.items().all().end; end != log.data().end) {
    fail(code::kTruncated, "the log ends inside a record; `seal` or `recover` it first", end);
  }
  return count;
}

}  // namespace

ArrayEdits::ArrayEdits(const Piece& array)
    : self_(array), storedCount_(countElements(array)), elements_(storedCount_) {}

ArrayEdits::ArrayEdits(Origin& log)
    : self_{&log, 0, {}},
      isLog_(true),
      storedCount_(countWholeLog(*log.navigator().snapshot())),
      elements_(storedCount_) {}

Buffer ArrayEdits::keyFor(const Path& pointer, size_t segment) {
  const std::string_view name = pointer.name(segment, segment + 1);
  const std::optional<int64_t> number = pointer.number(segment);
  if (name != "-" && number.value_or(-1) < 0) {
    throw Error(code::kPathAbsent, std::string(isLog_ ? "a log" : "an array") +
                                       " has positions from 0, and \"" + std::string(name) +
                                       "\" is not one");
  }
  Buffer key;
  appendHead(key, Kind::Unsigned, number ? static_cast<uint64_t>(*number) : elements_.size());
  return key;
}

std::optional<Piece> ArrayEdits::find(Key key) {
  const Head head = headOfKey(key);
  if (head.kind > Kind::Negative || head.argument >= elements_.size()) return {};
  const Run element = elements_.at(
      head.kind == Kind::Unsigned ? head.argument : elements_.size() - 1 - head.argument);
  return element.piece ? *element.piece : stored(element.first);
}

void ArrayEdits::set(Key key, const Piece& piece, Undo& undo) {
  const uint64_t position = headOfKey(key).argument;
  insert(position, {take(position, undo).first, 1, piece}, undo);
}

void ArrayEdits::remove(Key key, Undo& undo) { take(headOfKey(key).argument, undo); }

void ArrayEdits::add(Key key, const Piece& piece, Undo& undo) {
  const uint64_t position = headOfKey(key).argument;
  if (position > elements_.size()) {
    throw Error(code::kPathAbsent, "position " + std::to_string(position) +
                                       " is past the end, which is " +
                                       std::to_string(elements_.size()));
  }
  insert(position, {Run::kAdded, 1, piece}, undo);
}

Run ArrayEdits::take(uint64_t position, Undo& undo) {
  const Run element = elements_.take(position);
  undo.emplace_back([this, position, element] { elements_.insert(position, element); });
  return element;
}

void ArrayEdits::insert(uint64_t position, const Run& element, Undo& undo) {
  elements_.insert(position, element);
  undo.emplace_back([this, position] { elements_.take(position); });
}

std::vector<Change> ArrayEdits::changes() {
  std::vector<Change> changes;
  uint64_t next = 0;
  const auto removeUpTo = [&](uint64_t position) {
    for (; next < position; ++next) {
      const Place place = stored(next).place;
      changes.push_back({Change::Type::Remove, place.offset, place, {}, {}});
    }
  };

  uint64_t gap = 0;
  bool adding = false;
  for (const Run& run : elements_.runs()) {
    if (run.first == Run::kAdded) {
      if (!adding) gap = offsetOf(next);
      adding = true;
      changes.push_back({Change::Type::Insert, gap, {}, *run.piece, {}});
      continue;
    }
    adding = false;
    removeUpTo(run.first);
    if (run.piece) noteValue(changes, self_, stored(run.first).place, *run.piece);
    next += run.count;
  }
  removeUpTo(storedCount_);
  return changes;
}

Piece ArrayEdits::stored(uint64_t position) const {
  Navigator& navigator = self_.origin->navigator();
  if (!isLog_) {
    if (const std::optional<Place> place = navigator.element(self_.open(), position))
      return self_.child(*place);
  } else if (const std::optional<uint64_t> item = navigator.item(position)) {
    return {self_.origin, *item, {*item}};
  }
  throw Error(code::kFileChanged, "an entry went away while it was being edited");
}

// A position past the last gives the offset after it.
uint64_t ArrayEdits::offsetOf(uint64_t position) const {
  if (position < storedCount_) return stored(position).place.offset;
  Navigator& navigator = self_.origin->navigator();
  if (isLog_) return navigator.snapshot()->data().end;
  return position == 0 ? self_.open().body : navigator.end(stored(position - 1).place);
}

}  // namespace cborseek
