#pragma once

#include "read/snapshot.hpp"

namespace cborseek {

// Finds the offset of any record from the record sizes that stripes store. A stripe's sizes are
// loaded once it has had enough seeks to repay the cost. One per thread.
class RecordPlaces {
 public:
  // `log` must outlive this object.
  explicit RecordPlaces(const Snapshot& log) : log_(log) {}

  // An anchor at the record itself, if its offset is known.
  CBORSEEK_INLINE std::optional<Items::Anchor> find(uint64_t position) {
    if (position >= end_ && !list(position)) return {};
    size_t number = std::min<size_t>(position / perStripe_, stripes_.size() - 1);
    if (position - stripes_[number].items.begin >= stripes_[number].items.size()) [[unlikely]]
      number = search(position);
    Stripe& stripe = stripes_[number];
    if (stripe.starts.empty() && !load(number)) return {};
    const uint32_t* start = &stripe.starts[position - stripe.items.begin];
    return Items::Anchor{position, stripe.offset + start[0], start[1] - start[0]};
  }

 private:
  struct Stripe {
    Span items;
    uint64_t offset;
    uint64_t seeks = 0;
    // Each record's start relative to `offset`, followed by the end of the last record.
    std::vector<uint32_t> starts{};
  };

  bool list(uint64_t position);
  size_t search(uint64_t position) const;
  bool load(size_t number);

  const Snapshot& log_;
  uint64_t seeks_ = 0;
  std::vector<Stripe> stripes_;
  // The number of records that stripes cover, or 0 until the stripes are listed.
  uint64_t end_ = 0;
  uint64_t perStripe_ = 1;
};

}  // namespace cborseek
