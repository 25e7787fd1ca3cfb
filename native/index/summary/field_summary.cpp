#include "index/summary/field_summary.hpp"

#include <limits>

#include "index/summary/packing.hpp"

namespace cborseek {
namespace {

template <class Narrow>
Narrow narrowed(uint64_t value) {
  Unpacker::require(value <= std::numeric_limits<Narrow>::max());
  return static_cast<Narrow>(value);
}

OwnedScalar unpackBound(Unpacker& in, Family family) {
  if (family == Family::Null) return {};
  if (family == Family::NaN)
    return OwnedScalar(Scalar::floating(std::numeric_limits<double>::quiet_NaN()));
  OwnedScalar bound = in.scalar();
  Unpacker::require(familyOf(bound.view()) == family);
  return bound;
}

}  // namespace

std::optional<FieldSummary> FieldSummary::unpack(ByteView packed, std::span<const Block> blocks,
                                                 uint64_t version, StoredRows rows) {
  try {
    Unpacker in(packed);
    FieldSummary summary;
    summary.version_ = version;
    summary.entries_.reserve(blocks.size());
    summary.rows_ = {rows.source, rows.bytes, ownHashOf(packed)};
    if (rows.source == nullptr) summary.lines_.reserve(packed.size() / sizeof(BloomLine));
    summary.marks_.emplace_back();
    for (const Block& block : blocks) {
      summary.entries_.push_back(summary.unpackEntry(in, block.items.size()));
      summary.marks_.push_back({in.offset(), summary.values_.size()});
    }
    Unpacker::require(in.done());
    if (rows.source != nullptr) summary.shelveFilters();
    return summary;
  } catch (const Error&) {
    return {};
  }
}

FieldSummary::Entry FieldSummary::unpackEntry(Unpacker& in, uint64_t records) {
  Entry entry{};
  entry.form = static_cast<SummaryForm>(in.count(static_cast<uint64_t>(SummaryForm::Ranges)));
  if (entry.form == SummaryForm::Unknown) return entry;
  entry.missing = static_cast<BlockCount>(in.count(records));
  entry.singles = in.count(1) == 1;
  if (entry.form == SummaryForm::Ranges) unpackRanges(in, records - entry.missing, entry);
  else unpackTallies(in, records - entry.missing, entry);
  return entry;
}

void FieldSummary::unpackTallies(Unpacker& in, uint64_t records, Entry& entry) {
  for (uint64_t left = in.count(); left != 0; --left) values_.push_back(in.scalar());
  entry.first = narrowed<uint32_t>(tallies_.size());
  entry.count = narrowed<uint16_t>(in.count());
  uint64_t total = 0;
  for (size_t i = 0; i < entry.count; ++i) {
    const auto value = narrowed<uint32_t>(in.count());
    const auto having = static_cast<BlockCount>(in.count(records));
    Unpacker::require(value < values_.size() && having != 0);
    tallies_.push_back({value, having});
    total += having;
  }
  Unpacker::require(!entry.singles || total == records);
}

void FieldSummary::unpackRanges(Unpacker& in, uint64_t records, Entry& entry) {
  entry.first = narrowed<uint32_t>(ranges_.size());
  entry.count = static_cast<uint16_t>(in.count(kFamilies));
  for (size_t i = 0; i < entry.count; ++i) {
    const auto family = static_cast<Family>(in.count(kFamilies - 1));
    ranges_.push_back({family, static_cast<BlockCount>(in.count(records)), unpackBound(in, family),
                       unpackBound(in, family)});
  }
  unpackFilter(in, entry);
}

void FieldSummary::unpackFilter(Unpacker& in, Entry& entry) {
  if (rows_.source != nullptr && !in.atBytes()) {
    entry.lines = narrowed<uint16_t>(in.count());
    return;
  }
  const ByteView filter = in.bytes();
  Unpacker::require(filter.size() % sizeof(BloomLine) == 0 &&
                    (rows_.source == nullptr || filter.empty()));
  entry.filter = narrowed<uint32_t>(lines_.size());
  entry.lines = narrowed<uint16_t>(filter.size() / sizeof(BloomLine));
  for (size_t at = 0; at < filter.size(); at += sizeof(BloomLine))
    lines_.push_back({load<decltype(BloomLine::words)>(&filter[at])});
}

FieldSummary FieldSummary::derived(
    std::span<const Block> blocks,
    const std::function<std::optional<Scalar>(const Scalar&)>& meaningOf,
    const std::function<bool(double, double)>& keepsOrder) const {
  FieldSummary to;
  to.tallies_ = tallies_;
  to.entries_.reserve(entries_.size());
  to.ranges_.reserve(std::min(ranges_.size(), entries_.size()));
  for (const OwnedScalar& value : values_)
    to.values_.emplace_back(meaningOf(value.view()).value_or(Scalar()));
  const auto hasMeaning = [&](Tally tally) {
    return to.values_[tally.value].type() != Scalar::Type::Null;
  };
  const auto addTimes = [&](const Range& range) {
    const bool isOrdered =
        range.family == Family::Time ||
        (range.family == Family::Number &&
         keepsOrder(range.least.view().toDouble(), range.most.view().toDouble()));
    const std::optional<Scalar> least = isOrdered ? meaningOf(range.least.view()) : std::nullopt;
    const std::optional<Scalar> most = isOrdered ? meaningOf(range.most.view()) : std::nullopt;
    if (!least || !most || least->type != Scalar::Type::Instant) return false;
    to.ranges_.push_back({Family::Time, range.records, OwnedScalar(*least), OwnedScalar(*most)});
    return true;
  };

  for (size_t block = 0; block < entries_.size(); ++block) {
    const Entry& entry = entries_[block];
    Entry& made = to.entries_.emplace_back(Entry{});
    if (entry.form == SummaryForm::Unknown || entry.missing != 0 || !entry.singles) continue;
    if (entry.form == SummaryForm::Tallies && std::ranges::all_of(tallies(entry), hasMeaning))
      made = {entry.first, 0, entry.count, 0, 0, entry.form, true};
    for (const Range& range : ranges(entry)) {
      if (range.records == blocks[block].items.size() && addTimes(range))
        made = {static_cast<uint32_t>(to.ranges_.size() - 1), 0, 1, 0, 0, entry.form, true};
    }
  }
  return to;
}

void FieldSummary::shelveFilters() {
  for (Entry& entry : entries_) entry.filter = narrowed<uint32_t>(shelves_.add(entry.lines));
  shelves_.arrange();
}

std::vector<FilterPlace> FieldSummary::filterPlaces(size_t blocks) const {
  std::vector<FilterPlace> places;
  for (size_t block = 0; block < blocks; ++block) {
    if (entries_[block].lines != 0)
      places.push_back({marks_[block + 1].bytes, entries_[block].lines});
  }
  return places;
}

std::vector<uint8_t> FieldSummary::filterOut(std::span<const BloomProbe> probes,
                                             Span blocks) const {
  std::vector<uint8_t> out(blocks.size());
  if (probes.empty()) return out;
  if (rows_.source != nullptr) probeRows(probes, blocks, out);
  else probeLines(probes, blocks, out);
  return out;
}

void FieldSummary::probeLines(std::span<const BloomProbe> probes, Span blocks,
                              std::span<uint8_t> out) const {
  for (uint64_t block = blocks.begin; block < blocks.end; ++block) {
    const Entry& entry = entries_[block];
    const auto passes = [&](const BloomProbe& probe) {
      return probe.isIn(lines_[entry.filter + probe.lineAmong(entry.lines)]);
    };
    out[block - blocks.begin] = entry.lines != 0 && std::ranges::none_of(probes, passes) ? 1 : 0;
  }
}

void FieldSummary::probeRows(std::span<const BloomProbe> probes, Span blocks,
                             std::span<uint8_t> out) const {
  // For each length, the filters that pass in the rows last read.
  std::vector<std::optional<uint64_t>> passing;
  for (uint64_t block = blocks.begin; block < blocks.end; ++block) {
    const Entry& entry = entries_[block];
    if (entry.lines == 0) continue;
    if (entry.lines >= passing.size()) passing.resize(entry.lines + size_t{1});
    std::optional<uint64_t>& bits = passing[entry.lines];
    const uint64_t column = entry.filter % kMostRowFilters;
    if (!bits || column == 0) bits = passingRows(probes, entry);
    out[block - blocks.begin] = ~*bits >> column & 1;
  }
}

// A bit for each filter that shares its rows with this entry's.
uint64_t FieldSummary::passingRows(std::span<const BloomProbe> probes, const Entry& entry) const {
  uint64_t passing = 0;
  std::optional<Window> row;
  size_t line = entry.lines;
  for (const BloomProbe& probe : probes) {
    if (line != probe.lineAmong(entry.lines)) {
      line = probe.lineAmong(entry.lines);
      const auto [offset, filters] = shelves_.rowOf(entry.lines, entry.filter, line);
      row = rows_.row(offset, filters);
    }
    passing |= row ? passingIn(row->bytes, probe) : UINT64_MAX;
  }
  return passing;
}

}  // namespace cborseek
