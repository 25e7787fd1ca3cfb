#include "query/sinks/exact_quantile.hpp"

#include <cmath>

#include "query/sinks/float_order.hpp"

namespace cborseek {
namespace {

// Fewer values take less room than their bins would, so they are always kept.
constexpr size_t kKeptAtOnce = 8192;
// More than there are integers of 64 bits that are nearest to one float.
constexpr size_t kMostBins = 2304;

// Of a whole float of up to 2^64, as CBOR counts it, modulo 2^64.
uint64_t magnitudeOf(double whole) {
  const double size = std::abs(whole);
  return (size == 0x1p64 ? 0 : static_cast<uint64_t>(size)) - (whole < 0 ? 1 : 0);
}

bool isLargeInteger(double real) { return std::abs(real) >= 0x1p53 && std::abs(real) <= 0x1p64; }

}  // namespace

uint64_t rankOfQuantile(double q, uint64_t count) {
  const auto total = static_cast<double>(count);
  // The product may have been rounded up, as 0.07 × 100 is.
  auto rank = std::clamp<uint64_t>(static_cast<uint64_t>(std::ceil(q * total)), 1, count);
  if (rank > 1 && static_cast<double>(rank - 1) / total >= q) --rank;
  return rank;
}

ExactQuantile::Rank ExactQuantile::Rank::of(const Scalar& number) {
  const bool isInteger = number.form == Scalar::Form::Integer;
  double real = number.toDouble() + 0.0;
  // One rounding, which `toDouble` does not promise.
  if (isInteger && number.negative)
    real = number.magnitude == UINT64_MAX ? -0x1p64 : -static_cast<double>(number.magnitude + 1);
  const auto beyond = isInteger && isLargeInteger(real)
                          ? static_cast<int64_t>(number.magnitude - magnitudeOf(real))
                          : 0;
  return {orderedBits(real), real < 0 ? -beyond : beyond};
}

void ExactQuantile::add(const Metric& metric, const Scalar& value) {
  if (value.type != Scalar::Type::Number || value.isNaN()) return;
  const Rank rank = Rank::of(value);
  ++total_;
  if (rank < window_.least) ++below_;
  else if (rank <= window_.most) keep(metric, rank);
}

void ExactQuantile::keep(const Metric& metric, Rank rank) {
  if (bins_) return addToBins({rank, rank, 1});
  kept_.push_back(rank);
  constexpr auto kCost = static_cast<int64_t>(kKeptAtOnce);
  if (kept_.size() % kKeptAtOnce == 0 && metric.room->fetch_sub(kCost) < kCost) startBinning();
}

void ExactQuantile::startBinning() {
  bins_ = std::make_unique<std::unordered_map<uint64_t, Bin>>();
  for (const Rank rank : std::exchange(kept_, {})) addToBins({rank, rank, 1});
}

uint64_t ExactQuantile::binOf(Rank rank) const {
  const bool oneFloat = window_.least.coarse == window_.most.coarse;
  return oneFloat ? static_cast<uint64_t>(rank.fine) : rank.coarse >> shift_;
}

void ExactQuantile::addToBins(const Bin& more) {
  Bin& bin = bins_->try_emplace(binOf(more.least), Bin{more.least, more.most, 0}).first->second;
  bin = {std::min(bin.least, more.least), std::max(bin.most, more.most), bin.count + more.count};
  if (bins_->size() > kMostBins) coarsen(shift_ + 1);
}

void ExactQuantile::coarsen(unsigned shift) {
  shift_ = shift;
  for (const auto& entry : std::exchange(*bins_, {})) addToBins(entry.second);
}

void ExactQuantile::merge(const Metric& metric, const ExactQuantile& other) {
  total_ += other.total_;
  below_ += other.below_;
  // The other is about to go.
  *metric.room += static_cast<int64_t>(other.kept_.size() / kKeptAtOnce * kKeptAtOnce);
  for (const Rank rank : other.kept_) keep(metric, rank);
  if (!other.bins_) return;
  if (!bins_) startBinning();
  if (other.shift_ > shift_) coarsen(other.shift_);
  for (const auto& entry : *other.bins_) addToBins(entry.second);
}

bool ExactQuantile::settle(const Metric& metric) {
  if (total_ == 0) return true;
  std::vector<Bin> bins;
  uint64_t within = kept_.size();
  if (const auto binned = std::move(bins_)) {
    for (const auto& entry : *binned) within += bins.emplace_back(entry.second).count;
  }
  std::vector<Rank> kept = std::move(kept_);
  uint64_t rank = rankOfQuantile(metric.quantile, total_) - below_;
  if (rank - 1 >= within) {
    // Records have come since the pass that chose the window.
    window_ = ExactQuantile().window_;
    return false;
  }

  if (bins.empty()) {
    const auto found = kept.begin() + static_cast<ptrdiff_t>(rank - 1);
    std::ranges::nth_element(kept, found);
    window_ = {*found, *found, 0};
    return true;
  }
  std::ranges::sort(bins, {}, &Bin::least);
  auto bin = bins.begin();
  for (; rank > bin->count; ++bin) rank -= bin->count;
  window_ = *bin;
  return window_.least == window_.most;
}

void ExactQuantile::append(const Metric& /*metric*/, Buffer& out) const {
  if (total_ == 0) return appendScalar(out, Scalar());
  const auto [coarse, fine] = window_.least;
  const auto real = fromOrderedBits(coarse);
  if (fine == 0) return appendDouble(out, real);
  const uint64_t magnitude = magnitudeOf(real) + static_cast<uint64_t>(real < 0 ? -fine : fine);
  appendScalar(out, Scalar::integer(magnitude, real < 0));
}

}  // namespace cborseek
