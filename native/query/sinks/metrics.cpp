#include "query/sinks/metrics.hpp"

#include <cmath>
#include <unordered_map>

#include "query/sinks/exact_sum.hpp"

namespace cborseek {
namespace {

using Type = Scalar::Type;

struct Count {
  uint64_t count = 0;

  void add(const Scalar& value) { count += value.type != Type::Null ? 1 : 0; }
  void merge(const Count& other) { count += other.count; }
  void append(const Metric& /*metric*/, Buffer& out) const {
    appendHead(out, Kind::Unsigned, count);
  }
};

struct Sum {
  ExactSum sum;
  uint64_t count = 0;

  void add(const Scalar& value) {
    if (value.type != Type::Number) return;
    sum.add(value);
    ++count;
  }
  void merge(const Sum& other) {
    sum.merge(other.sum);
    count += other.count;
  }
  void append(const Metric& metric, Buffer& out) const {
    if (metric.measure == Metric::Measure::Sum) sum.append(out);
    else if (count == 0) appendScalar(out, Scalar());
    else appendDouble(out, sum.toDouble() / static_cast<double>(count));
  }
};

template <bool Greatest>
struct Extreme {
  // Null until there is a value.
  OwnedScalar best;

  void add(const Scalar& value) {
    if (value.type == Type::Null || value.type == Type::Other || value.isNaN()) return;
    const Scalar known = best.view();
    const std::weak_ordering rank = Greatest ? order(value, known) : order(known, value);
    // Of equal numbers the same one must win in any order: an integer, and then 0 over -0.
    const bool winsTie =
        known.form == Scalar::Form::Float && (value.form != known.form || std::signbit(known.real));
    if (known.type == Type::Null || std::is_gt(rank) || (std::is_eq(rank) && winsTie))
      best = OwnedScalar(value);
  }
  void merge(const Extreme& other) { add(other.best.view()); }
  void append(const Metric& /*metric*/, Buffer& out) const { appendAsStored(out, best.view()); }
};

// Counts numbers in bins of floats that share their sign, exponent and first eight bits of
// fraction. A quantile is the least value of the bin that holds its rank, so it is off by under
// 2^-8 of the true value, and exact for integers up to 512.
struct Histogram {
  static constexpr int kDroppedBits = 52 - 8;

  struct Bin {
    double least;
    uint64_t count;
  };
  std::unordered_map<uint32_t, Bin> bins;

  void add(const Scalar& value) {
    if (value.type == Type::Number && !value.isNaN()) add(Bin{value.toDouble() + 0.0, 1});
  }
  void add(const Bin& more) {
    const auto key = static_cast<uint32_t>(std::bit_cast<uint64_t>(more.least) >> kDroppedBits);
    Bin& bin = bins.try_emplace(key, Bin{more.least, 0}).first->second;
    bin = {std::min(bin.least, more.least), bin.count + more.count};
  }
  void merge(const Histogram& other) {
    for (const auto& entry : other.bins) add(entry.second);
  }
  void append(const Metric& metric, Buffer& out) const {
    std::vector<Bin> sorted;
    uint64_t total = 0;
    for (const auto& entry : bins) total += sorted.emplace_back(entry.second).count;
    std::ranges::sort(sorted, {}, &Bin::least);
    uint64_t rank = 0;
    for (const Bin& bin : sorted) {
      rank += bin.count;
      if (static_cast<double>(rank) / static_cast<double>(total) >= metric.quantile)
        return appendDouble(out, bin.least);
    }
    appendScalar(out, Scalar());
  }
};

template <class State>
class Column final : public MetricColumn {
 public:
  explicit Column(const Metric& metric) : metric_(metric) {}

  void addGroup() override { states_.emplace_back(); }
  void add(size_t group, FieldReader& fields) override {
    State& state = states_[group];
    fields.forEach(fields.find(metric_.field), [&](const Scalar& value) { state.add(value); });
  }
  void merge(size_t group, const MetricColumn& other, size_t otherGroup) override {
    states_[group].merge(static_cast<const Column&>(other).states_[otherGroup]);
  }
  void append(size_t group, Buffer& out) const override { states_[group].append(metric_, out); }

 private:
  const Metric& metric_;
  std::vector<State> states_;
};

}  // namespace

std::unique_ptr<MetricColumn> MetricColumn::create(const Metric& metric) {
  switch (metric.measure) {
    case Metric::Measure::Count: return std::make_unique<Column<Count>>(metric);
    case Metric::Measure::Min: return std::make_unique<Column<Extreme<false>>>(metric);
    case Metric::Measure::Max: return std::make_unique<Column<Extreme<true>>>(metric);
    case Metric::Measure::Quantile: return std::make_unique<Column<Histogram>>(metric);
    default: return std::make_unique<Column<Sum>>(metric);
  }
}

}  // namespace cborseek
