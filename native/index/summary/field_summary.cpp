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
                                                 uint64_t version) {
  try {
    Unpacker in(packed);
    FieldSummary summary;
    summary.version_ = version;
    summary.entries_.reserve(blocks.size());
    summary.lines_.reserve(packed.size() / sizeof(BloomLine));
    summary.marks_.emplace_back();
    for (const Block& block : blocks) {
      summary.entries_.push_back(summary.unpackEntry(in, block.items.size()));
      summary.marks_.push_back({in.offset(), summary.values_.size()});
    }
    Unpacker::require(in.done());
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

  const ByteView filter = in.bytes();
  Unpacker::require(filter.size() % sizeof(BloomLine) == 0);
  entry.firstLine = narrowed<uint32_t>(lines_.size());
  entry.lines = narrowed<uint16_t>(filter.size() / sizeof(BloomLine));
  for (size_t at = 0; at < filter.size(); at += sizeof(BloomLine))
    lines_.push_back({load<decltype(BloomLine::words)>(&filter[at])});
}

}  // namespace cborseek
