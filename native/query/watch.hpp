#pragma once

#include <atomic>
#include <set>

#include "cbor/batch/vectors.hpp"
#include "query/profile/profile.hpp"
#include "query/report.hpp"

namespace cborseek {

// What a scan notes on its way: how it got past the records and, if it is asked to, the sorts of
// all the values that it has tested or read. Each thread fills its own, and they are merged.
class Watch {
 public:
  // Shared between threads.
  struct Rules {
    // The paths whose text may be meant as a time or a number.
    std::set<std::string> spelled{};
    // The paths that an earlier pass has seen, as tested and as read.
    std::set<std::string> tested{};
    std::set<std::string> read{};
    // Comparing all the keys of a record costs several times the rest, so only so many get it.
    mutable std::atomic<int64_t> keyChecks = 2000;
  };

  // Of records.
  struct Counts {
    uint64_t byLayout = 0;
    uint64_t byLanes = 0;
    uint64_t bySkipping = 0;
    // Ruled out by a search of their bytes.
    uint64_t bySearch = 0;
    // Not tested or not read, since summaries gave the answer.
    uint64_t bySummaries = 0;
    // Tested or taken by their cells in stored columns.
    uint64_t byColumns = 0;
    bool hasMatch = false;
    // Some were read again, since a round had ended before them.
    bool hasRepeats = false;
  };

  // With no `rules` it only counts. They must outlive it.
  explicit Watch(const Rules* rules) : rules_(rules) {}

  const Rules* rules() const { return rules_; }

  void startChunk(uint64_t chunk);
  // Each takes the selected rows: before a filter has narrowed them, and after.
  void noteTested(Vectors& vectors) {
    if (rules_ != nullptr) note(tested_, vectors, rules_->tested);
  }
  void noteRead(Vectors& vectors) {
    if (rules_ != nullptr) note(read_, vectors, rules_->read);
  }

  void merge(const Watch& other);
  void report(Report& report) const;

  Counts counts;

 private:
  static constexpr Profile::Scope kScope{.exampleBytes = uint64_t{64} << 10};

  void note(Profile& profile, Vectors& vectors, const std::set<std::string>& seen);
  void noteField(Profile& profile, Vectors& vectors, size_t field) const;
  void noteEqualKeys(Profile& profile, Vectors& vectors, Row row);

  const Rules* rules_;
  // Each has a column for each path.
  Profile tested_{kScope};
  Profile read_{kScope};
  LayoutMemo<bool> hasNoEqualKeys_;
};

}  // namespace cborseek
