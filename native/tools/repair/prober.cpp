#include "tools/repair/prober.hpp"

namespace cborseek::repair {
namespace {

// With no index, the first records are taken as examples, and so is a strange one that this many
// usual ones follow.
constexpr uint64_t kExamples = 8;
constexpr uint64_t kConfirming = 4;
constexpr uint64_t kItemsAtOnce = 1024;

// Reading from a wrong offset gives strange items and broken text or names close together. Apart,
// they are a mixed log and a bad record. So is a tag with the wrong content, which a writer can
// store.
class NoiseDetector {
 public:
  void add(bool strange, const Error* flaw) {
    const bool broken =
        flaw != nullptr && (flaw->code == code::kInvalidUtf8 || flaw->code == code::kUnknownName);
    usual_ = strange || flaw != nullptr ? 0 : usual_ + 1;
    if (usual_ == kConfirming) strange_ = broken_ = false;
    strange_ = strange_ || strange;
    broken_ = broken_ || broken;
    found_ = found_ || (strange_ && broken_);
  }

  bool found() const { return found_; }

 private:
  uint64_t usual_ = 0;
  bool strange_ = false;
  bool broken_ = false;
  bool found_ = false;
};

}  // namespace

RecordTypes RecordTypes::at(Reader& in, uint64_t offset) {
  constexpr uint8_t kWideTag = initialByte(Kind::Tag, 25);
  const uint8_t initial = in.byte(offset);
  auto kind = static_cast<Kind>(initial >> 5);
  if (initial == kWideTag && in.contains(offset, 3)) {
    const uint64_t number = readHead(in, offset).argument;
    if (number == tag::kRecordDefinition || tag::isRecordId(number)) kind = Kind::Map;
  }
  return RecordTypes(bitOf(kind));
}

// One stretch, item by item. It never reads into a lost zstd frame, which a long string could span.
class Prober::Reading {
 public:
  Reading(Prober& prober, Mark from, uint64_t end, bool unsealed)
      : stretch{from, from, {}, {}, {}},
        prober_(prober),
        end_(end),
        lost_(prober.log_.unreadableFrom(from.offset)),
        in_(prober.source_, std::min(end, lost_.begin)),
        // The walk has looked for a hole at the start, and the last reading for one after each
        // item.
        scanner_(in_, from.offset,
                 {.unsealed = unsealed, .before = Kind::Unsigned, .suspects = &prober.suspects_}) {}

  // Takes an item into the stretch. Returns false, and notes any damage, if there is none.
  bool next() {
    const Mark start = stretch.end;
    if (start.offset >= in_.end()) return stop();
    type = RecordTypes::at(in_, start.offset);
    prober_.suspects_.clear();
    const std::optional<Item> item = scanner_.next();
    if (!item) return stop();

    isFrame = item->isFrame;
    if (isFrame) [[unlikely]] {
      // Whatever follows a frame that is not whole is more of that frame.
      if (item->span.end != in_.end() && !readTrailer(in_, item->span.end)) {
        stretch.damage.emplace(code::kBadIndex, "an index frame is damaged", start.offset);
        return false;
      }
      stretch.flaws.push_back({start, item->span.end, {}});
    } else {
      checkContent(start, item->span);
    }
    before = std::exchange(stretch.last, start);
    stretch.end = {start.position + 1, item->span.end};
    return true;
  }

  bool isStrange() const { return !isFrame && !prober_.types_.has(type); }

  // What is wrong with the content of the last item, if anything.
  const Error* flaw() const {
    if (stretch.flaws.empty() || stretch.flaws.back().start != stretch.last) return nullptr;
    const std::optional<Error>& cause = stretch.flaws.back().cause;
    return cause ? &*cause : nullptr;
  }

  Stretch stretch;
  // Of the last item: its type, whether it is a frame, and the start of the item before it.
  RecordTypes type;
  bool isFrame = false;
  Mark before{};

 private:
  void checkContent(Mark start, Span item) {
    try {
      prober_.content_.check(item, prober_.suspects_);
    } catch (const Error& error) {
      if (!isDamage(error)) throw;
      stretch.flaws.push_back({start, item.end, error});
      prober_.content_.mend(item);
    }
  }

  bool stop() {
    const uint64_t offset = stretch.end.offset;
    if (offset == end_) return false;
    const std::optional<Error>& damage = scanner_.damage();
    if (damage && !isDamage(*damage)) throw Error(*damage);

    if (damage && damage->code != code::kTruncated) stretch.damage = damage;
    else if (lost_.begin < end_) stretch.damage = unreadable(lost_);
    else stretch.damage.emplace(code::kTruncated, "the data ends inside an item", offset);
    return false;
  }

  Prober& prober_;
  uint64_t end_;
  Span lost_;
  Reader in_;
  ItemScanner scanner_;
};

Stretch Prober::readTo(Mark from, Mark to) {
  Reading reading(*this, from, to.offset, false);
  Stretch& stretch = reading.stretch;
  RecordTypes seen;
  NoiseDetector noise;
  while ((!stretch.doubt || stretch.end.position <= to.position) && reading.next()) {
    seen.add(reading.type);
    noise.add(!types_.empty() && reading.isStrange(), reading.flaw());
    if (stretch.doubt) continue;
    // What makes an item strange is a wrong length in the one before.
    if (types_.empty() ? seen != reading.type : reading.isStrange()) stretch.doubt = reading.before;
    else if (reading.flaw() != nullptr) stretch.doubt = stretch.last;
  }
  stretch.garbled = noise.found();
  if (stretch.reaches(to)) types_.add(seen);
  return std::move(stretch);
}

Stretch Prober::readSome(Mark from, uint64_t end, bool guessed) {
  Reading reading(*this, from, end, guessed || !log_.snapshot().frame());
  Stretch& stretch = reading.stretch;
  RecordTypes strange;
  uint64_t usual = 0;
  while (stretch.end.position - from.position < kItemsAtOnce && reading.next()) {
    if (!reading.isStrange()) [[likely]] {
      if (!stretch.doubt || ++usual < kConfirming) continue;
      stretch.doubt.reset();
      types_.add(strange);
    } else if (types_.empty() || (stretch.last.position < kExamples && !guessed)) {
      types_.add(reading.type);
    } else if (guessed) {
      stretch.doubt = stretch.end = stretch.last;
      stretch.damage.emplace(code::kDamaged, "this does not look like a record",
                             stretch.end.offset);
      break;
    } else {
      if (!stretch.doubt) stretch.doubt = reading.before;
      strange.add(reading.type);
      usual = 0;
    }
  }
  // After this many unusual items without any damage, the log is taken to mix kinds of record.
  if (stretch.doubt == from && !stretch.damage) {
    stretch.doubt.reset();
    types_.add(strange);
  }
  return std::move(stretch);
}

std::optional<uint64_t> Prober::countRecords(Span bytes) const {
  if (bytes.size() != 0 && log_.unreadableFrom(bytes.begin).begin < bytes.end) return {};
  Reader in(source_, bytes.end);
  uint64_t count = 0;
  const bool failed = damageFrom([&] {
                        for (; bytes.size() != 0; ++count) {
                          if (!types_.empty() && !types_.has(RecordTypes::at(in, bytes.begin)))
                            return;
                          bytes.begin = skip(in, bytes.begin);
                        }
                      }).has_value();
  return failed || bytes.size() != 0 ? std::nullopt : std::optional(count);
}

bool Prober::holds(Mark from, Mark to) {
  if (log_.unreadableFrom(from.offset).begin < to.offset) return false;
  Reader in(source_, to.offset);
  uint64_t offset = from.offset;
  RecordTypes seen;
  const bool failed = damageFrom([&] {
                        for (uint64_t left = to.position - from.position; left != 0; --left) {
                          seen.add(RecordTypes::at(in, offset));
                          offset = skip(in, offset);
                        }
                      }).has_value();
  // A shifted anchor now and then has the right count after it, but starts inside a record.
  if (failed || offset != to.offset) return false;
  if (!types_.empty() && !types_.has(RecordTypes::at(in, from.offset))) return false;
  types_.add(seen);
  return true;
}

Mark Prober::firmEnd(const Stretch& stretch, Mark from) const {
  if (stretch.doubt) return *stretch.doubt;
  // Only the count is wrong, so any of them may be.
  if (!stretch.damage) return from;
  return vouchesForBoundary(stretch.end.offset) ? stretch.end : stretch.last;
}

Mark Prober::markAt(Mark from, uint64_t position) const {
  Reader in(source_);
  return {position, skip(in, from.offset, position - from.position)};
}

// Whether the damage at `offset` looks as if it began at or after a true boundary.
bool Prober::vouchesForBoundary(uint64_t offset) const {
  const uint64_t readable = log_.unreadableFrom(offset).begin;
  if (offset >= readable) return true;
  Reader in(source_, readable);
  if (types_.empty() || types_.has(RecordTypes::at(in, offset)) || nearlyHasFramePrefix(in, offset))
    return true;
  return in.byte(offset) == 0 || damageFrom([&] { readHead(in, offset); }).has_value();
}

}  // namespace cborseek::repair
