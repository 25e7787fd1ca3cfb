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
  // On any other route, the one that has them all.
  size_t stripe = 0;

  bool needsReading() const { return verdict == Verdict::Maybe || verdict == Verdict::All; }
};

// Takes matches whose number is known. Each call returns false, and takes nothing, if they must be
// read all the same.
class Counter {
 public:
  virtual ~Counter() = default;

  virtual bool addAny(uint64_t matches) = 0;
  virtual bool addInBlock(size_t block, uint64_t matches) = 0;
  // All the records of a stripe.
  virtual bool addStripe(size_t /*stripe*/) { return false; }
  // Hands on what it has held back.
  virtual void finish() = 0;
};

// What a sink lets a plan leave out.
struct Needs {
  // Null unless it can take numbers in place of records.
  Counter* counter = nullptr;
  // Null unless the cells of these fields are all that it reads.
  const FieldSet* cells = nullptr;
  std::optional<Leaders> leaders{};
  // Whether a watch counts the values that the filter passes over.
  bool isWatched = false;
};

// Null unless they describe the part's records as its paths find them.
std::shared_ptr<Summaries> summariesOf(const Part& part);

// Disjoint stretches that cover `range` of a part, in ascending order. The range is not empty, and
// if `exact` it lies within the records. `summaries` may be null.
std::vector<Stretch> prune(const Part& part, Summaries* summaries, const Filter& filter, Span range,
                           bool exact, const Needs& needs);

// Whether the event loop can wait for `prune`. `counted` has the fields of a counter or of
// leaders, or is null.
bool prunesQuickly(const Part& part, const Filter& filter, const FieldSet* counted);

}  // namespace cborseek
