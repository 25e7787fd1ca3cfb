#pragma once

#include "index/stripe/column.hpp"
#include "query/filter.hpp"

namespace cborseek {

// A condition on values, worked out for one column's codes and numbers, so that rows are tested
// as they are packed and no cell is made. `Condition::accepts` still gives every verdict.
class PackedTest {
 public:
  // Both must outlive it.
  PackedTest(const Condition& condition, const StoredColumn& column);

  // Drops the rows that fail, which count from record `first` of a block. Returns whether all the
  // others are known to pass.
  bool narrow(size_t block, size_t first, Selection& rows);

 private:
  // A row stays if it has the lowest bit.
  enum Verdict : uint8_t { Fails = 0, Passes = 1, Unknown = 3, NotYetJudged = 4 };

  static constexpr uint64_t kFewChoices = 32;

  // From the first up to the second.
  using Numbers = std::pair<int64_t, int64_t>;

  void findPassingNumbers();
  Verdict judge(ValueCode code) const;

  const Condition& condition_;
  const StoredColumn& column_;
  // One for any number, and then one for each code.
  std::vector<Verdict> verdicts_;
  // Those that it can judge, and those among them that pass.
  Numbers judged_{};
  Numbers passing_{};
};

}  // namespace cborseek
