#pragma once

#include "index/stripe/column.hpp"
#include "query/filter.hpp"

namespace cborseek {

// A condition on values, worked out for one column's codes and numbers, so that rows are tested
// as they are packed and no cell is made. `Condition::accepts` still gives every verdict.
class PackedTest {
 public:
  // Both arguments must outlive the test.
  PackedTest(const Condition& condition, const StoredColumn& column);

  // Drops the rows that fail, which count from record `first` of a block. Returns whether all the
  // others are known to pass.
  bool narrow(size_t block, size_t first, Selection& rows);

 private:
  // A row is kept if its verdict has the lowest bit set.
  enum Verdict : uint8_t { Fails = 0, Passes = 1, Unknown = 3, NotYetJudged = 4 };

  static constexpr uint64_t kFewChoices = 32;

  // A range of numbers, given by its lower and upper bounds.
  using Numbers = std::pair<int64_t, int64_t>;

  void findPassingNumbers();
  Verdict judge(ValueCode code) const;

  const Condition& condition_;
  const StoredColumn& column_;
  // The verdict for any number, followed by the verdict for each code.
  std::vector<Verdict> verdicts_;
  // The range of numbers that the test can decide, and the range among them that passes.
  Numbers judged_{};
  Numbers passing_{};
};

}  // namespace cborseek
