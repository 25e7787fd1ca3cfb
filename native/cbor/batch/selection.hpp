#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/compiler.hpp"

namespace cborseek {

// The number of a record within its batch.
using Row = uint16_t;

// Few enough that a batch's bytes and vectors stay in the processor's nearest caches.
inline constexpr size_t kBatchRows = 256;

// Some of the rows of a batch, in ascending order.
class Selection {
 public:
  const Row* begin() const { return rows_.data(); }
  const Row* end() const { return rows_.data() + size_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Row operator[](size_t index) const { return rows_[index]; }

  void selectFirst(size_t count) {
    for (size_t row = 0; row < count; ++row) rows_[row] = static_cast<Row>(row);
    size_ = count;
  }

  // Keeps the rows for which `test(row)` holds, with no branch on its result.
  template <class Test>
  CBORSEEK_INLINE void keep(Test test) {
    size_t kept = 0;
    for (const Row row : *this) {
      rows_[kept] = row;
      kept += test(row) ? 1 : 0;
    }
    size_ = kept;
  }

  void remove(const Selection& others) {
    std::array<bool, kBatchRows> goes{};
    for (const Row row : others) goes[row] = true;
    keep([&](Row row) { return !goes[row]; });
  }

 private:
  std::array<Row, kBatchRows> rows_{};
  size_t size_ = 0;
};

}  // namespace cborseek
