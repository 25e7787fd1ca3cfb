#include "query/groups/exact_quantile.hpp"

#include <cmath>

namespace cborseek {
namespace {

// Each quantile may keep this many values, however little memory is left. That is enough for a pass
// to narrow its window.
constexpr size_t kAlwaysKept = 256;

// Whether number `index` is among one in 2^`halvings`. Multiples of the golden ratio spread evenly,
// and keep out of step with any cycle in the data.
bool isSampled(uint64_t index, unsigned halvings) {
  return halvings == 0 || (index * 0x9e3779b97f4a7c15U) >> (64 - halvings) == 0;
}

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

ExactQuantile::Rank ExactQuantile::Rank::ofUncommon(const Scalar& number) {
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

void ExactQuantile::merge(const ExactQuantile& other, Pass& pass) {
  total_ += other.total_;
  below_ += other.below_;
  atLeast_ += other.atLeast_;
  atMost_ += other.atMost_;
  for (const Rank rank : other.kept_) {
    if (!isSampled(++between_, halvings_)) continue;
    if (kept_.size() == kept_.capacity() && kept_.size() >= kAlwaysKept) makeRoom(pass);
    kept_.push_back(rank);
  }
}

void ExactQuantile::makeRoom(Pass& pass) {
  const auto more = std::ssize(kept_);
  if (pass.room.fetch_sub(more) >= more) return kept_.reserve(2 * kept_.size());
  pass.room += more;
  ++halvings_;
  uint64_t index = 0;
  std::erase_if(kept_, [&](Rank /*rank*/) { return !isSampled(++index, 1); });
}

bool ExactQuantile::moveWindow(Rank least, Rank most) {
  least_ = least;
  most_ = most;
  return least == most;
}

bool ExactQuantile::settle(const Metric& metric) {
  std::vector<Rank> kept = std::move(kept_);
  if (total_ == 0) return true;
  uint64_t rank = rankOfQuantile(metric.quantile, total_);
  // It is outside if the sample has misled, or if records have come since.
  if (rank <= below_) return moveWindow(kBelowAll, least_);
  rank -= below_;
  if (rank <= atLeast_) return moveWindow(least_, least_);
  rank -= atLeast_;
  if (rank > between_) return moveWindow(most_, rank - between_ <= atMost_ ? most_ : kAboveAll);

  const auto nth = [&](double index) {
    const auto found = kept.begin() + static_cast<ptrdiff_t>(index);
    std::ranges::nth_element(kept, found);
    return *found;
  };
  if (halvings_ == 0) {
    const Rank found = nth(static_cast<double>(rank - 1));
    return moveWindow(found, found);
  }
  // Four standard deviations of the rank within the sample miss once in 16,000 times.
  const auto size = static_cast<double>(kept.size());
  const double share = static_cast<double>(rank) / static_cast<double>(between_);
  const double margin = 4 * std::sqrt(size * share * (1 - share)) + 4;
  const double first = share * size - margin;
  const double last = share * size + margin;
  moveWindow(first >= 0 ? nth(first) : least_, last < size ? nth(last) : most_);
  return false;
}

Scalar ExactQuantile::figure(const Metric& /*metric*/, Buffer& /*storage*/) const {
  if (total_ == 0) return {};
  const auto [coarse, fine] = least_;
  const auto real = fromOrderedBits(coarse);
  if (fine == 0) return Scalar::floating(real);
  return Scalar::integer(magnitudeOf(real) + static_cast<uint64_t>(real < 0 ? -fine : fine),
                         real < 0);
}

}  // namespace cborseek
