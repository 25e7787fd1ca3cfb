#include "query/groups/exact_sum.hpp"

#include <cmath>

namespace cborseek {
namespace {

constexpr uint64_t kDigitMask = UINT32_MAX;

}  // namespace

void ExactSum::add(const Scalar& number) {
  if (number.form == Scalar::Form::Float) {
    anyFloat_ = true;
    if (!std::isfinite(number.real)) {
      nonFinite_ += number.real;
    } else if (number.real != 0) {
      constexpr int kFractionBits = 52;
      constexpr uint64_t kLeadingOne = uint64_t{1} << kFractionBits;
      constexpr int64_t kBias = 1023 + kFractionBits;
      const auto bits = std::bit_cast<uint64_t>(std::abs(number.real));
      const auto exponent = static_cast<int64_t>(bits >> kFractionBits);
      addScaled(bits % kLeadingOne + (exponent == 0 ? 0 : kLeadingOne),
                std::max<int64_t>(exponent, 1) - kBias, number.real < 0);
    }
    return;
  }
  if (number.negative) addScaled(1, 0, true);
  addScaled(number.magnitude, 0, number.negative);
  for (size_t low = 0; low < number.bytes.size(); ++low) {
    addScaled(number.bytes[number.bytes.size() - 1 - low], 8 * static_cast<int64_t>(low),
              number.negative);
  }
}

CBORSEEK_INLINE void ExactSum::addScaled(uint64_t magnitude, int64_t exponent, bool negative) {
  const auto shift = static_cast<unsigned>(exponent & (kDigitBits - 1));
  const uint64_t upper = magnitude >> (kDigitBits - shift);
  const int64_t sign = negative ? -1 : 1;
  const int64_t first = (exponent - shift) / kDigitBits;
  const bool kept = first >= lowest_ && first - lowest_ + 3 <= std::ssize(digits_);
  int64_t* digit = kept ? digits_.data() + (first - lowest_) : reach(first, 3);
  digit[0] += sign * static_cast<int64_t>(magnitude << shift & kDigitMask);
  digit[1] += sign * static_cast<int64_t>(upper & kDigitMask);
  digit[2] += sign * static_cast<int64_t>(upper >> kDigitBits);
  if (++terms_ >= kTermsBetweenCarries) carry();
}

// The digits from weight `first` on, which are added if they are not yet kept.
int64_t* ExactSum::reach(int64_t first, size_t count) {
  if (digits_.empty()) lowest_ = first;
  if (first < lowest_) {
    digits_.insert(digits_.begin(), static_cast<size_t>(lowest_ - first), 0);
    lowest_ = first;
  }
  const auto at = static_cast<size_t>(first - lowest_);
  if (digits_.size() < at + count) digits_.resize(at + count);
  return digits_.data() + at;
}

// Leaves every digit within 32 bits, and all but the top one unsigned.
void ExactSum::carry() {
  int64_t carried = 0;
  for (int64_t& digit : digits_) {
    carried += digit;
    digit = carried & static_cast<int64_t>(kDigitMask);
    carried >>= kDigitBits;
  }
  if (carried != 0) digits_.push_back(carried);
  terms_ = 1;
}

void ExactSum::merge(const ExactSum& other) {
  anyFloat_ |= other.anyFloat_;
  nonFinite_ += other.nonFinite_;
  if (other.digits_.empty()) return;
  int64_t* digit = reach(other.lowest_, other.digits_.size());
  for (const int64_t term : other.digits_) *digit++ += term;
  terms_ += other.terms_;
  if (terms_ >= kTermsBetweenCarries) carry();
}

bool ExactSum::takeSign() {
  carry();
  const bool negative = !digits_.empty() && digits_.back() < 0;
  if (negative) {
    for (int64_t& digit : digits_) digit = -digit;
    carry();
  }
  while (!digits_.empty() && digits_.back() == 0) digits_.pop_back();
  return negative;
}

double ExactSum::toDouble() const {
  if (!std::isfinite(nonFinite_)) return nonFinite_;
  ExactSum sum = *this;
  const bool negative = sum.takeSign();

  // The top 64 bits, of which the last is set if any bit below them is, round as the whole does.
  uint64_t top = 0;
  int64_t exponent = kDigitBits * (lowest_ + std::ssize(sum.digits_));
  for (; !sum.digits_.empty(); sum.digits_.pop_back()) {
    const auto digit = static_cast<uint64_t>(sum.digits_.back());
    const int taken = std::min(std::countl_zero(top), kDigitBits);
    top =
        top << taken | digit >> (kDigitBits - taken) | ((digit << taken & kDigitMask) != 0 ? 1 : 0);
    exponent -= taken;
  }
  constexpr int64_t kPastAnyFloat = 4096;
  const double size =
      std::ldexp(static_cast<double>(top), static_cast<int>(std::min(exponent, kPastAnyFloat)));
  return negative ? -size : size;
}

Scalar ExactSum::toScalar(Buffer& storage) const {
  if (anyFloat_) return Scalar::floating(toDouble());
  ExactSum sum = *this;
  const bool negative = sum.takeSign();
  if (negative) {
    sum.addScaled(1, 0, true);
    sum.carry();
  }
  for (; !sum.digits_.empty(); sum.digits_.pop_back())
    storage.appendBig(static_cast<uint64_t>(sum.digits_.back()), kDigitBits / 8);
  return Scalar::bignum(storage.view(), negative);
}

}  // namespace cborseek
