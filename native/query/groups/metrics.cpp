#include "query/groups/metrics.hpp"

#include <cmath>
#include <unordered_map>

#include "cbor/value/found.hpp"
#include "query/groups/distinct.hpp"
#include "query/groups/exact_quantile.hpp"
#include "query/groups/exact_sum.hpp"

namespace cborseek {
namespace {

using Type = Scalar::Type;

struct Counting {
  uint64_t count = 0;

  void add(const Metric& /*metric*/, const Scalar& value) {
    count += value.type != Type::Null ? 1 : 0;
  }
  void merge(const Metric& /*metric*/, const Counting& other) { count += other.count; }
  Scalar figure(const Metric& /*metric*/, Buffer& /*storage*/) const {
    return Scalar::integer(count);
  }
};

struct Summing {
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
  void merge(const Metric& /*metric*/, const Summing& other) {
    sum.merge(other.sum);
    if (other.fractions) addFraction(*other.fractions);
    count += other.count;
  }
  Scalar figure(const Metric& metric, Buffer& storage) const {
    storage.clear();
    if (metric.measure == Metric::Measure::Sum) return totalIn(storage);
    if (count == 0) return {};
    return Scalar::floating((fractions ? totalIn(storage).toDouble() : sum.toDouble()) /
                            static_cast<double>(count));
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
  // For text: the time that it spells or the rank that it names, by which it then sorts.
  std::unique_ptr<Scalar> key;

  CBORSEEK_INLINE void add(const Metric& metric, const Scalar& value) {
    const std::optional<double> number = value.plainNumber();
    const std::optional<double> known = best.plainNumber();
    if (!number || !known || (Greatest ? *number >= *known : *number <= *known))
      offer(metric, value);
  }
  void offer(const Metric& metric, const Scalar& value) {
    if (value.type == Type::Null || value.type == Type::Other || value.isNaN()) return;
    const Scalar known = best.view();
    const Scalar sortable = metric.sortable(value);
    if (sortable.type == Type::Null) return;
    std::weak_ordering rank = order(sortable, key ? *key : known);
    if (std::is_eq(rank)) rank = order(value, known);
    if (!Greatest) rank = 0 <=> rank;
    if (known.type != Type::Null &&
        (std::is_lt(rank) || (std::is_eq(rank) && !winsTie(value, known))))
      return;
    best = OwnedScalar(value);
    if (sortable.type == value.type) key.reset();
    else if (key) *key = sortable;
    else key = std::make_unique<Scalar>(sortable);
  }
  // Among equal values, the winner must not depend on their order. An integer, 0 and a UUID win
  // over a float, -0 and plain bytes.
  static bool winsTie(const Scalar& value, const Scalar& known) {
    if (known.form == Scalar::Form::Float)
      return value.form != known.form || std::signbit(known.real);
    return value.derived && value.type == Type::Bytes;
  }
  void merge(const Metric& metric, const Extreme& other) { add(metric, other.best.view()); }
  Scalar figure(const Metric& /*metric*/, Buffer& /*storage*/) const { return best.view(); }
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
  Scalar figure(const Metric& metric, Buffer& /*storage*/) const {
    std::vector<Bin> sorted;
    uint64_t total = 0;
    for (const auto& entry : bins) total += sorted.emplace_back(entry.second).count;
    std::ranges::sort(sorted, {}, &Bin::least);
    uint64_t rank = 0;
    for (const Bin& bin : sorted) {
      rank += bin.count;
      if (rank >= rankOfQuantile(metric.quantile, total)) return Scalar::floating(bin.least);
    }
    return {};
  }
};

// The value in the first or the last record that has one other than null.
class EdgeColumn final : public MetricColumn {
 public:
  explicit EdgeColumn(const Metric& metric) : metric_(metric) {}

  void resize(size_t groups) override { edges_.resize(groups); }
  void add(Vectors& matches, std::span<const uint32_t> groups) override {
    const size_t count = matches.rows().size();
    // From the batch's own edge, so that each group takes at most one value of it.
    for (size_t step = 0; step < count; ++step) {
      const size_t index = metric_.measure == Metric::Measure::First ? step : count - 1 - step;
      const Row row = matches.rows()[index];
      const uint64_t position = matches.batch()[row].position;
      if (matches[metric_.field][row].type <= Cell::Type::Null ||
          !wins(position, edges_[groups[index]]))
        continue;
      FieldReader& reader = matches.open(row);
      const Found found = reader.find(metric_.field);
      if (found.places.empty()) continue;
      withField(reader, found, [&](FieldReader& within, Place place) {
        const OwnedScalar value = valueAt(within, place);
        if (value.type() != Type::Null) edges_[groups[index]] = {value, position};
      });
    }
  }
  void merge(std::span<const uint32_t> groups, const MetricColumn& other,
             std::span<const uint32_t> theirs) override {
    for (size_t index = 0; index < groups.size(); ++index) {
      const Edge& more = static_cast<const EdgeColumn&>(other).edges_[theirs[index]];
      if (more.value.type() != Type::Null && wins(more.position, edges_[groups[index]]))
        edges_[groups[index]] = more;
    }
  }
  Scalar figureOf(size_t group, Buffer& /*storage*/) const override {
    return edges_[group].value.view();
  }

 private:
  struct Edge {
    OwnedScalar value;
    uint64_t position = 0;
  };

  static OwnedScalar valueAt(FieldReader& fields, Place place) {
    const Value value = fields.open(place);
    const Scalar scalar =
        value.isContainer() ? Scalar{.type = Type::Other} : readScalar(fields.resolver(), value);
    if (scalar.type != Type::Other) return OwnedScalar(scalar);
    Buffer encoded;
    appendField(fields, {{&place, 1}}, encoded);
    return OwnedScalar({.type = Type::Other, .bytes = encoded.view()});
  }

  bool wins(uint64_t position, const Edge& known) const {
    return known.value.type() == Type::Null ||
           (metric_.measure == Metric::Measure::First) == (position < known.position);
  }

  const Metric& metric_;
  std::vector<Edge> edges_;
};

template <class State>
class Column final : public MetricColumn {
 public:
  Column(const Metric& metric, Pass& pass) : metric_(metric), pass_(pass) {}

  void resize(size_t groups) override {
    states_.resize(groups);
    if (groups == 0) values_ = 0;
  }
  void add(Vectors& matches, std::span<const uint32_t> groups) override {
    const uint32_t* group = groups.data();
    [[maybe_unused]] const Cell* cells = matches[metric_.field];
    if constexpr (kTakesPasses) values_ += matches.rows().size();
    for (const Row row : matches.rows()) {
      State& state = states_[*group++];
      if constexpr (kTakesPasses) {
        if (const double number = cells[row].plainNumberOrNaN(); !std::isnan(number)) {
          state.add(number);
          continue;
        }
      }
      matches.forEachValue(metric_.field, row, [&](const Scalar& value) {
        state.add(metric_, metric_.rules->numeric(value));
        if constexpr (kTakesPasses) ++values_;
      });
    }
  }
  size_t held() const override { return values_; }
  void merge(std::span<const uint32_t> groups, const MetricColumn& other,
             std::span<const uint32_t> theirs) override {
    for (size_t index = 0; index < groups.size(); ++index) {
      const State& more = static_cast<const Column&>(other).states_[theirs[index]];
      if constexpr (kTakesPasses) states_[groups[index]].merge(more, pass_);
      else states_[groups[index]].merge(metric_, more);
    }
  }
  void inherit(size_t group, const MetricColumn& earlier, size_t same) override {
    if constexpr (kTakesPasses)
      states_[group].inherit(static_cast<const Column&>(earlier).states_[same]);
  }
  bool settle(size_t /*partition*/) override {
    bool settled = true;
    if constexpr (kTakesPasses) {
      for (State& state : states_) settled &= state.settle(metric_);
    }
    return settled;
  }
  Scalar figureOf(size_t group, Buffer& storage) const override {
    return states_[group].figure(metric_, storage);
  }

 private:
  static constexpr bool kTakesPasses = std::is_same_v<State, ExactQuantile>;

  const Metric& metric_;
  Pass& pass_;
  std::vector<State> states_;
  size_t values_ = 0;
};

}  // namespace

std::unique_ptr<MetricColumn> MetricColumn::create(const Metric& metric, Pass& pass,
                                                   size_t number) {
  using enum Metric::Measure;
  switch (metric.measure) {
    case Records: break;
    case Count: return std::make_unique<Column<Counting>>(metric, pass);
    case Sum:
    case Mean: return std::make_unique<Column<Summing>>(metric, pass);
    case Min: return std::make_unique<Column<Extreme<false>>>(metric, pass);
    case Max: return std::make_unique<Column<Extreme<true>>>(metric, pass);
    case Distinct: return std::make_unique<DistinctColumn>(metric, *pass.values[number]);
    case Quantile: return std::make_unique<Column<ExactQuantile>>(metric, pass);
    case RoughQuantile: return std::make_unique<Column<Histogram>>(metric, pass);
    case First:
    case Last: return std::make_unique<EdgeColumn>(metric);
  }
  return nullptr;
}

}  // namespace cborseek
