// What a part's summaries say of a filter, before any record is read.
#pragma once

#include "query/column_use.hpp"
#include "query/leaders.hpp"
#include "query/part.hpp"
#include "read/summaries.hpp"

namespace cborseek {

// What is known of some records without reading them.
enum class Verdict : uint8_t {
  None,     // No record matches.
  Maybe,    // Each must be tested.
  All,      // Each matches, and is read for its fields alone.
  Counted,  // The sink has the number of matches.
};

struct Stretch {
  Span positions;
  Verdict verdict;
  // For `explain`. A file with no summaries is one block.
  uint64_t blocks = 1;
  Route route = Route::Records;
  // The stripe that holds all these records, unless the route is `Records`.
  size_t stripe = 0;

  bool needsReading() const { return verdict == Verdict::Maybe || verdict == Verdict::All; }
};

// Accepts counts of matches in place of records. A call returns false, and counts nothing, if the
// records must be read after all.
class Counter {
 public:
  virtual ~Counter() = default;

  virtual bool addAny(uint64_t matches) = 0;
  virtual bool addInBlock(size_t block, uint64_t matches) = 0;
  // All the records of a stripe.
  virtual bool addStripe(size_t /*stripe*/) { return false; }
  // Passes any buffered counts to the sink.
  virtual void finish() = 0;
};

// What a sink lets a plan leave out.
struct Needs {
  // Null unless the sink accepts counts in place of records.
  Counter* counter = nullptr;
  // Null unless the sink reads only the cells of these fields.
  const FieldSet* cells = nullptr;
  std::optional<Leaders> leaders{};
  // Whether a watch counts the values that the filter passes over.
  bool isWatched = false;
};

// Returns the part's summaries, or null unless they describe the values that its paths find.
std::shared_ptr<Summaries> summariesOf(const Part& part);

// Disjoint stretches that cover `range` of a part, in ascending order. The range is not empty, and
// if `exact` it lies within the records. `summaries` may be null.
std::vector<Stretch> prune(const Part& part, Summaries* summaries, const Filter& filter, Span range,
                           bool exact, const Needs& needs);

// Whether the event loop can wait for `prune`. `counted` has the fields of a counter or of
// leaders, or is null.
bool prunesQuickly(const Part& part, const Filter& filter, const FieldSet* counted);

}  // namespace cborseek
