#include "read/legacy/filters.hpp"

#include "index/stripe/packing.hpp"

namespace cborseek::legacy {

uint64_t Filters::Shelf::lineBytes() const {
  return filters * sizeof(BloomLine) + divideUp(filters, kMostRowFilters) * sizeof(uint64_t);
}

void Filters::take(Unpacker& in, size_t block) {
  if (rows_.source != nullptr && !in.atBytes()) {
    const uint64_t lines = in.count(UINT16_MAX);
    places_.at(block) = {shelves_[lines].filters++, lines};
    return;
  }
  const ByteView filter = in.bytes();
  Unpacker::require(filter.size() % sizeof(BloomLine) == 0 &&
                    (rows_.source == nullptr || filter.empty()));
  places_.at(block) = {lines_.size(), filter.size() / sizeof(BloomLine)};
  for (size_t at = 0; at < filter.size(); at += sizeof(BloomLine))
    lines_.push_back({load<decltype(BloomLine::words)>(&filter[at])});
}

void Filters::arrange() {
  uint64_t offset = 0;
  for (auto& [lines, shelf] : shelves_) {
    shelf.offset = offset;
    offset += lines * shelf.lineBytes();
  }
}

void Filters::ruleOut(std::span<const BloomProbe> probes, Span blocks,
                      std::span<uint8_t> out) const {
  // For each length, the filters that pass in the rows last read.
  std::map<uint64_t, uint64_t> passing;
  for (uint64_t block = blocks.begin; block < blocks.end; ++block) {
    const Place place = places_[block];
    if (place.lines == 0) continue;
    if (rows_.source == nullptr) {
      const auto passes = [&](const BloomProbe& probe) {
        return probe.isIn(lines_[place.start + probe.lineAmong(place.lines)]);
      };
      out[block - blocks.begin] = std::ranges::none_of(probes, passes) ? 1 : 0;
      continue;
    }
    const uint64_t column = place.start % kMostRowFilters;
    const auto [bits, isNew] = passing.try_emplace(place.lines);
    if (isNew || column == 0) bits->second = passingRows(probes, place);
    out[block - blocks.begin] = ~bits->second >> column & 1;
  }
}

// A bit for each filter that shares its rows with this one.
uint64_t Filters::passingRows(std::span<const BloomProbe> probes, Place place) const {
  const Shelf& shelf = shelves_.at(place.lines);
  const uint64_t before = place.start / kMostRowFilters;
  const uint64_t filters = std::min(kMostRowFilters, shelf.filters - before * kMostRowFilters);
  uint64_t passing = 0;
  for (const BloomProbe& probe : probes) {
    const std::optional<Window> row =
        rows_.row(shelf.offset + probe.lineAmong(place.lines) * shelf.lineBytes() +
                      before * rowBytes(kMostRowFilters),
                  filters);
    passing |= row ? passingIn(row->bytes, probe) : UINT64_MAX;
  }
  return passing;
}

}  // namespace cborseek::legacy
