#include "query/record_ends.hpp"

namespace cborseek {

void RecordEnds::find(Items& items, Reader& in, Span positions, uint64_t offset) {
  // The records must still be in the cache when they are read.
  constexpr uint64_t kMostBytes = uint64_t{128} << 10;
  ends_.clear();
  next_ = 0;
  if (positions.end > items.knownCount().value_or(0)) return;

  const uint64_t bytes =
      std::min<uint64_t>(in.readAhead(offset, kMostBytes).size() / 8 * 7, kMostBytes);
  const uint64_t fitting =
      bytes / std::max<uint64_t>(items.anchorFor(positions.begin)->itemSize, 1);
  const uint64_t perLane = std::min(fitting, positions.size() - 1) / Lanes::kCount;
  Lanes::Cuts cuts{offset};
  std::array<uint64_t, Lanes::kCount + 1> firsts{positions.begin};
  for (size_t k = 1; k <= Lanes::kCount; ++k) {
    const Items::Anchor anchor = *items.anchorFor(positions.begin + k * perLane);
    if (anchor.position <= firsts[k - 1]) return;
    firsts[k] = anchor.position;
    cuts[k] = anchor.offset;
  }
  if (!lanes_.split(in, cuts)) return;

  for (size_t k = 0; k < Lanes::kCount; ++k) {
    if (lanes_.ends(k).size() != firsts[k + 1] - firsts[k]) return;
    for (const uint32_t end : lanes_.ends(k)) ends_.push_back(offset + end);
  }
}

}  // namespace cborseek
