#pragma once

#include <atomic>
#include <set>

#include "cbor/batch/vectors.hpp"
#include "query/profile/profile.hpp"
#include "query/report.hpp"

namespace cborseek {

// Statistics of a scan: how it handled the records and, on request, the types of the values that it
// tested or read. Each thread fills its own, and they are merged.
class Watch {
 public:
  // Shared between threads.
  struct Rules {
    // The paths whose text may be meant as a time or a number.
    std::set<std::string> spelled{};
    // The paths that an earlier pass has seen, as tested and as read.
    std::set<std::string> tested{};
    std::set<std::string> read{};
    // The number of records whose keys may still be compared, which costs several times the rest.
    mutable std::atomic<int64_t> keyChecks = 2000;
  };

  // Counts of records, by how the scan handled them.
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
    // Whether some records were read twice, because a round ended before them.
    bool hasRepeats = false;
  };

  // With null `rules` the watch only counts. `rules` must outlive the watch.
  explicit Watch(const Rules* rules) : rules_(rules) {}

  const Rules* rules() const { return rules_; }

  void startChunk(uint64_t chunk);
  // `noteTested` takes the selected rows before the filter narrows them, and `noteRead` after.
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
  // Both profiles have a column for each path.
  Profile tested_{kScope};
  Profile read_{kScope};
  LayoutMemo<bool> hasNoEqualKeys_;
};

}  // namespace cborseek
