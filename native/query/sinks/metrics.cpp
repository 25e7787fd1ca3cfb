#include "query/sinks/metrics.hpp"

#include <cmath>
#include <unordered_map>

#include "query/sinks/distinct.hpp"
#include "query/sinks/exact_quantile.hpp"
#include "query/sinks/exact_sum.hpp"

namespace cborseek {
namespace {

using Type = Scalar::Type;

struct Count {
  uint64_t count = 0;

  void add(const Metric& /*metric*/, const Scalar& value) {
    count += value.type != Type::Null ? 1 : 0;
  }
  void merge(const Metric& /*metric*/, const Count& other) { count += other.count; }
  void append(const Metric& /*metric*/, Buffer& out) const {
    appendHead(out, Kind::Unsigned, count);
  }
};

struct Sum {
  ExactSum sum;
  // Decimals are not sums of powers of two.
  std::unique_ptr<Decimal> fractions;
  uint64_t count = 0;

  void add(const Metric& /*metric*/, const Scalar& value) {
    if (value.type != Type::Number) return;
    if (value.form == Scalar::Form::Fraction) [[unlikely]]
      addFraction(value.toDecimal());
    else sum.add(value);
    ++count;
  }
  void addFraction(const Decimal& more) {
    if (!fractions) fractions = std::make_unique<Decimal>();
    *fractions = *fractions + more;
  }
  void merge(const Metric& /*metric*/, const Sum& other) {
    sum.merge(other.sum);
    if (other.fractions) addFraction(*other.fractions);
    count += other.count;
  }
  void append(const Metric& metric, Buffer& out) const {
    Buffer storage;
    const Scalar total = totalIn(storage);
    if (metric.measure == Metric::Measure::Sum) appendAsStored(out, total);
    else if (count == 0) appendScalar(out, Scalar());
    else
      appendDouble(out,
                   (fractions ? total.toDouble() : sum.toDouble()) / static_cast<double>(count));
  }
  Scalar totalIn(Buffer& storage) const {
    const Scalar binary = sum.toScalar(storage);
    if (!fractions || !std::isfinite(binary.toDouble())) return binary;
    const Decimal total = binary.toDecimal() + *fractions;
    return binary.form == Scalar::Form::Float ? Scalar::floating(total.toDouble())
                                              : Scalar::decimal(total, storage);
  }
};

template <bool Greatest>
struct Extreme {
  // Null until there is a value.
  OwnedScalar best;
  // The time that it spells, by which it then sorts.
  std::optional<Instant> time;

  void add(const Metric& metric, const Scalar& value) {
    if (value.type == Type::Null || value.type == Type::Other || value.isNaN()) return;
    const Scalar known = best.view();
    const Scalar sortable = metric.times->sortable(value);
    std::weak_ordering rank = order(sortable, time ? Scalar::time(*time) : known);
    if (std::is_eq(rank)) rank = order(value, known);
    if (!Greatest) rank = 0 <=> rank;
    if (known.type != Type::Null &&
        (std::is_lt(rank) || (std::is_eq(rank) && !winsTie(value, known))))
      return;
    best = OwnedScalar(value);
    time = sortable.type == Type::Instant ? std::optional(sortable.instant) : std::nullopt;
  }
  // Of equal values the same one must win in any order: an integer, 0 over -0, and a UUID.
  static bool winsTie(const Scalar& value, const Scalar& known) {
    if (known.form == Scalar::Form::Float)
      return value.form != known.form || std::signbit(known.real);
    return value.derived && value.type == Type::Bytes;
  }
  void merge(const Metric& metric, const Extreme& other) { add(metric, other.best.view()); }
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

  void add(const Metric& /*metric*/, const Scalar& value) {
    if (value.type == Type::Number && !value.isNaN()) add(Bin{value.toDouble() + 0.0, 1});
  }
  void add(const Bin& more) {
    const auto key = static_cast<uint32_t>(std::bit_cast<uint64_t>(more.least) >> kDroppedBits);
    Bin& bin = bins.try_emplace(key, Bin{more.least, 0}).first->second;
    bin = {std::min(bin.least, more.least), bin.count + more.count};
  }
  void merge(const Metric& /*metric*/, const Histogram& other) {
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
      if (rank >= rankOfQuantile(metric.quantile, total)) return appendDouble(out, bin.least);
    }
    appendScalar(out, Scalar());
  }
};

template <class State>
class Column final : public MetricColumn {
 public:
  explicit Column(const Metric& metric) : metric_(metric) {}

  void addGroup() override { states_.emplace_back(); }
  void inherit(const MetricColumn& earlier, size_t earlierGroup) override {
    if constexpr (kTakesPasses)
      states_.back().inherit(static_cast<const Column&>(earlier).states_[earlierGroup]);
  }
  bool settle() override {
    bool settled = true;
    if constexpr (kTakesPasses) {
      for (State& state : states_) settled &= state.settle(metric_);
    }
    return settled;
  }
  void add(size_t group, FieldReader& fields) override {
    State& state = states_[group];
    fields.forEach(fields.find(metric_.field),
                   [&](const Scalar& value) { state.add(metric_, value); });
  }
  void merge(size_t group, const MetricColumn& other, size_t otherGroup) override {
    states_[group].merge(metric_, static_cast<const Column&>(other).states_[otherGroup]);
  }
  void append(size_t group, Buffer& out) const override { states_[group].append(metric_, out); }

 private:
  static constexpr bool kTakesPasses = std::is_same_v<State, ExactQuantile>;

  const Metric& metric_;
  std::vector<State> states_;
};

}  // namespace

std::unique_ptr<MetricColumn> MetricColumn::create(const Metric& metric) {
  switch (metric.measure) {
    case Metric::Measure::Count: return std::make_unique<Column<Count>>(metric);
    case Metric::Measure::Min: return std::make_unique<Column<Extreme<false>>>(metric);
    case Metric::Measure::Max: return std::make_unique<Column<Extreme<true>>>(metric);
    case Metric::Measure::Distinct: return std::make_unique<DistinctColumn>(metric);
    case Metric::Measure::Quantile: return std::make_unique<Column<ExactQuantile>>(metric);
    case Metric::Measure::RoughQuantile: return std::make_unique<Column<Histogram>>(metric);
    default: return std::make_unique<Column<Sum>>(metric);
  }
}

}  // namespace cborseek
