#pragma once

#include "cbor/wire/layouts.hpp"

namespace cborseek {

// What has been worked out from one record, for all the records of its layout.
template <class Fact>
class LayoutMemo {
 public:
  // Returns the fact noted for this layout, or null if none holds for the record at this offset.
  CBORSEEK_INLINE const Fact* find(const Layouts& layouts, const Layouts::Fit& fit,
                                   uint64_t record) const {
    if (fit.layout >= entries_.size()) [[unlikely]]
      return nullptr;
    const Entry& entry = entries_[fit.layout];
    const bool holds = entry.generation == layouts.generation() && record >= entry.valid.begin &&
                       record + fit.size <= entry.valid.end;
    return holds ? &entry.fact : nullptr;
  }

  // `valid` is where a dictionary's ids mean what they did in the record that the fact came from.
  const Fact& note(const Layouts& layouts, const Layouts::Fit& fit, Span valid, Fact fact) {
    if (fit.layout >= entries_.size()) entries_.resize(fit.layout + size_t{1});
    return (entries_[fit.layout] = {layouts.generation(), valid, std::move(fact)}).fact;
  }

 private:
  struct Entry {
    uint64_t generation = 0;
    Span valid;
    Fact fact{};
  };

  std::vector<Entry> entries_;
};

}  // namespace cborseek
