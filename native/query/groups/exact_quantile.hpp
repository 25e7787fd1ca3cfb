#pragma once

#include "query/groups/metrics.hpp"
#include "query/order/float_order.hpp"

namespace cborseek {

// Finds the number at a rank. It keeps all numbers while the query has room, and a sample after
// that. The sample gives a window around the rank, and another pass keeps only the numbers in the
// window. Counts prove the result, so chance affects only the number of passes.
class ExactQuantile {
 public:
  // Keeps every number in the window, since a thread soon merges its own.
  CBORSEEK_INLINE void add(const Metric& /*metric*/, const Scalar& value) {
    if (value.type == Scalar::Type::Number && !value.isNaN()) add(Rank::of(value));
  }
  // `number` must not be NaN.
  CBORSEEK_INLINE void add(double number) { add(Rank::of(number)); }
  void merge(const ExactQuantile& other, Pass& pass);
  void inherit(const ExactQuantile& earlier) {
    least_ = earlier.least_;
    most_ = earlier.most_;
  }
  // Returns whether the quantile is known. If not, the window has moved for another pass.
  bool settle(const Metric& metric);
  Scalar figure(const Metric& metric, Buffer& storage) const;

 private:
  // A key that sorts as the number does. It is exact for floats and integers of up to 64 bits.
  struct Rank {
    static CBORSEEK_INLINE Rank of(double number) { return {orderedBits(number + 0.0), 0}; }
    static CBORSEEK_INLINE Rank of(const Scalar& number) {
      const std::optional<double> plain = number.plainNumber();
      return plain ? of(*plain) : ofUncommon(number);
    }
    static Rank ofUncommon(const Scalar& number);
    auto operator<=>(const Rank&) const = default;

    // The bits of the nearest float, made to ascend.
    uint64_t coarse;
    // The difference between an integer and its nearest float.
    int64_t fine;
  };

  static constexpr Rank kBelowAll{0, INT64_MIN};
  static constexpr Rank kAboveAll{UINT64_MAX, INT64_MAX};

  CBORSEEK_INLINE void add(Rank rank) {
    ++total_;
    if (rank <= least_) ++(rank == least_ ? atLeast_ : below_);
    else if (rank < most_) kept_.emplace_back() = rank;
    else if (rank == most_) ++atMost_;
  }
  void makeRoom(Pass& pass);
  bool moveWindow(Rank least, Rank most);

  // The ends of the window. Numbers that are not strictly between them are only counted.
  Rank least_ = kBelowAll;
  Rank most_ = kAboveAll;
  uint64_t below_ = 0;
  uint64_t atLeast_ = 0;
  uint64_t between_ = 0;
  uint64_t atMost_ = 0;
  uint64_t total_ = 0;
  // A sample of one in 2^`halvings_` of the numbers inside the window.
  std::vector<Rank> kept_;
  unsigned halvings_ = 0;
};

// The rank, counted from 1, of quantile `q` among `count` numbers.
uint64_t rankOfQuantile(double q, uint64_t count);

}  // namespace cborseek
