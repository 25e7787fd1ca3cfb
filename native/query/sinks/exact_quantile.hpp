#pragma once

#include <unordered_map>

#include "query/sinks/metrics.hpp"

namespace cborseek {

// The number at a rank. It keeps all numbers while the query has room for them. After that it only
// counts them in bins, and a further pass looks at those of the one bin that holds the rank.
class ExactQuantile {
 public:
  void add(const Metric& metric, const Scalar& value);
  void merge(const Metric& metric, const ExactQuantile& other);
  void inherit(const ExactQuantile& earlier) { window_ = earlier.window_; }
  // Returns whether it has found the number. If not, it has narrowed the window.
  bool settle(const Metric& metric);
  void append(const Metric& metric, Buffer& out) const;

 private:
  // Sorts as the number does. It is exact for floats, and for integers of up to 64 bits.
  struct Rank {
    static Rank of(const Scalar& number);
    auto operator<=>(const Rank&) const = default;

    // The bits of the nearest float, made to ascend.
    uint64_t coarse;
    // How far an integer is from that.
    int64_t fine;
  };

  struct Bin {
    Rank least;
    Rank most;
    uint64_t count;
  };

  void keep(const Metric& metric, Rank rank);
  void startBinning();
  void addToBins(const Bin& more);
  void coarsen(unsigned shift);
  uint64_t binOf(Rank rank) const;

  // What is outside is only counted.
  Bin window_{{0, INT64_MIN}, {UINT64_MAX, INT64_MAX}, 0};
  uint64_t below_ = 0;
  uint64_t total_ = 0;
  std::vector<Rank> kept_;
  // By `Rank::coarse`, less its last `shift_` bits. Null while values are kept.
  std::unique_ptr<std::unordered_map<uint64_t, Bin>> bins_;
  unsigned shift_ = 0;
};

// The rank, counted from 1, of quantile `q` among `count` numbers.
uint64_t rankOfQuantile(double q, uint64_t count);

}  // namespace cborseek
