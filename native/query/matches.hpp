#pragma once

#include "query/plan.hpp"
#include "query/raw_search.hpp"
#include "query/record_ends.hpp"

namespace cborseek {

// The records of one chunk that a filter matches, as a sink sees them. One thread keeps it for all
// the chunks that it reads of a part.
class Matches {
 public:
  // Where a chunk stands in its scan.
  struct Turn {
    // Counts the chunks of a round.
    size_t number;
    // The bytes that the scan has handed out, up to its end.
    uint64_t scanned;
  };

  // The arguments must outlive it.
  Matches(const Part& part, const Filter& filter, const FieldSet& wanted, Layouts& layouts,
          bool reverse)
      : part_(part),
        filter_(filter),
        layouts_(layouts),
        reverse_(reverse),
        resolver_(part.snapshot->resolver()),
        tested_(filter.fields, part.structuralTags),
        wanted_(wanted, part.structuralTags),
        search_(filter.root) {}

  void start(const Chunk& chunk, Turn turn);
  const Part& part() const { return part_; }
  Turn turn() const { return turn_; }

  // The wanted fields of the match being visited.
  FieldReader& fields() { return wanted_; }
  uint64_t position() const { return part_.first + position_; }

  // Calls `visit(position, place)` for each match, in the scan's order. If that returns false, the
  // scan's next round starts after that match.
  template <class Visit>
  void forEach(Visit visit) {
    const auto visitOrStop = [&](Place place) {
      if (visit(part_.first + position_, place)) return true;
      stoppedAt_ = reverse_ ? position_ : position_ + 1;
      return false;
    };
    if (!reverse_) return ascend(visitOrStop);

    std::vector<std::pair<uint64_t, Place>> found;
    ascend([&](Place place) {
      found.emplace_back(position_, place);
      return true;
    });
    for (; !found.empty(); found.pop_back()) {
      const Place place = found.back().second;
      position_ = found.back().first;
      enter(place.offset);
      wanted_.look(resolver_, place);
      if (!visitOrStop(place)) return;
    }
  }

  // Calls `visit()` for each match, in any order.
  template <class Visit>
  void forAll(Visit visit) {
    ascend([&](Place /*place*/) {
      visit();
      return true;
    });
  }

  // The boundary between records at which a visit stopped, if one did.
  std::optional<uint64_t> stoppedAt() const { return stoppedAt_; }
  // Adds the position of the record that was being read.
  void locate(Error& error) const;

 private:
  // How many records pass between two attempts to find ends ahead.
  static constexpr uint64_t kRetryEvery = 16;
  static constexpr uint64_t kNever = UINT64_MAX;

  template <class Visit>
  void ascend(Visit visit) {
    Reader& in = resolver_.reader();
    const Condition* test = chunk_.verdict == Verdict::Maybe ? &filter_.root : nullptr;
    FieldReader& first = test != nullptr ? tested_ : wanted_;
    uint64_t offset = firstOffset();
    for (position_ = chunk_.positions.begin; position_ < chunk_.positions.end;) {
      if (chunk_.endsAtBreak && in.byte(offset) == kBreak) return;
      if (offset >= leapFrom_) offset = leap(offset);

      const std::span<const Layouts::Fit> run = fitFrom(offset);
      for (const Layouts::Fit& fit : run) {
        if (offset + fit.size > clearUntil_) {
          enter(offset);
          first.adopt(resolver_, offset, layouts_, fit);
          if (test == nullptr || test->holds(tested_)) {
            if (test != nullptr) wanted_.adopt(resolver_, offset, layouts_, fit);
            if (!visit(placeAt(offset))) return;
          }
        }
        offset += fit.size;
        ++position_;
      }
      if (!run.empty()) continue;

      enter(offset);
      const uint64_t end = read(first, offset);
      if (test == nullptr || (end > clearUntil_ && test->holds(tested_))) {
        if (test != nullptr) wanted_.look(resolver_, placeAt(offset));
        if (!visit(placeAt(offset))) return;
      }
      offset = end;
      ++position_;
    }
  }

  CBORSEEK_INLINE std::span<const Layouts::Fit> fitFrom(uint64_t offset) {
    layoutsAwake_ = chunk_.anchor.isPlain() && layouts_.awake();
    if (!layoutsAwake_ || !ends_.empty()) return {};
    return layouts_.fit(resolver_.reader().scanFrom(offset), chunk_.positions.end - position_,
                        leapFrom_ - offset);
  }

  // Notes the record's fields, and returns its end.
  CBORSEEK_INLINE uint64_t read(FieldReader& fields, uint64_t offset) {
    if (ends_.empty() && position_ % kRetryEvery == 0 && !layoutsAwake_ && leapFrom_ == kNever)
      findEnds(fields, placeAt(offset));
    if (ends_.empty()) return fields.read(resolver_, placeAt(offset));
    fields.look(resolver_, placeAt(offset));
    return ends_.take();
  }

  uint64_t leap(uint64_t offset);
  void findEnds(FieldReader& fields, Place record);
  uint64_t firstOffset();
  Place placeAt(uint64_t offset) const {
    return {offset, chunk_.anchor.rowKeys, chunk_.anchor.cellTag};
  }
  void enter(uint64_t offset) { resolver_.enter(part_.array ? part_.item : offset); }

  const Part& part_;
  const Filter& filter_;
  Layouts& layouts_;
  bool reverse_;
  Resolver resolver_;
  FieldReader tested_;
  FieldReader wanted_;
  // Finding ends ahead serves records that have no layout in common.
  bool layoutsAwake_ = false;
  RecordEnds ends_;
  RawSearch search_;
  // Records that start past this offset are worth a leap.
  uint64_t leapFrom_ = kNever;
  // No record that ends by this offset can match.
  uint64_t clearUntil_ = 0;
  // The last anchor of the chunk, and how the leaps have gone.
  uint64_t searchEnd_ = 0;
  uint64_t leaps_ = 0;
  uint64_t leapt_ = 0;
  Chunk chunk_{};
  Turn turn_{};
  uint64_t position_ = kOpenEnd;
  std::optional<uint64_t> stoppedAt_;
};

}  // namespace cborseek
