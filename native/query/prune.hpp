// What a part's summaries say of a filter, before any record is read.
#pragma once

#include "query/filter.hpp"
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

  bool needsReading() const { return verdict == Verdict::Maybe || verdict == Verdict::All; }
};

// Takes matches whose number is known. Each call returns false, and takes nothing, if they must be
// read all the same.
class Counter {
 public:
  virtual ~Counter() = default;

  virtual bool addAny(uint64_t matches) = 0;
  virtual bool addInBlock(size_t block, uint64_t matches) = 0;
  // Hands on what it has held back.
  virtual void finish() = 0;
};

// Null unless they describe the part's records as its paths find them.
Summaries* summariesOf(const Part& part);

// Disjoint stretches that cover `range`, in ascending order. The range is not empty, and if `exact`
// it lies within the records. `summaries` and `counter` may be null.
std::vector<Stretch> prune(Summaries* summaries, const Filter& filter, Span range, bool exact,
                           Counter* counter);

// Whether the event loop can wait for `prune`. `counted` has the fields of a counter, or is null.
bool prunesQuickly(const Part& part, const Filter& filter, const FieldSet* counted);

}  // namespace cborseek
