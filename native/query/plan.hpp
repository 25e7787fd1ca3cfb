#pragma once

#include "query/filter.hpp"
#include "query/sinks/groups.hpp"
#include "query/record_list.hpp"

namespace cborseek {

// The end of a range that goes on to the last record, where their number is not yet known.
inline constexpr uint64_t kOpenEnd = uint64_t{1} << 53;

// What is known of some records without reading them.
enum class Verdict : uint8_t {
  None,     // No record matches.
  Maybe,    // Each must be tested.
  All,      // Each matches, and is read for its fields alone.
  Counted,  // The matches have been added to the groups.
};

struct Stretch {
  Span positions;
  Verdict verdict;
  // For `explain`. A file with no summaries is one block.
  uint64_t blocks = 1;

  bool needsReading() const { return verdict == Verdict::Maybe || verdict == Verdict::All; }
};

// Disjoint stretches, in ascending order.
using Plan = std::vector<Stretch>;

// Covers `range`, which is not empty. If `exact` it lies within the records; if not, it may go past
// the last. `groups` is given for counts and aggregates, and takes the counts that need no reading.
Plan planScan(const RecordList& records, const Filter& filter, Span range, bool exact,
              Groups* groups);

// Whether `planScan` would take so little time that the event loop can wait for it.
bool plansQuickly(const RecordList& records, const Filter& filter, const Groups* groups);

}  // namespace cborseek
