#include "index/stripe/field_summary.hpp"

#include <limits>

#include "cbor/value/time_rules.hpp"
#include "index/stripe/packing.hpp"

namespace cborseek {
namespace {

Scalar unpackBound(Unpacker& in, Family family) {
  if (family == Family::Null) return {};
  if (family == Family::NaN) return Scalar::floating(std::numeric_limits<double>::quiet_NaN());
  const Scalar bound = in.scalar();
  Unpacker::require(familyOf(bound) == family);
  return bound;
}

}  // namespace

bool FieldSummary::add(Buffer packed, std::span<const Block> blocks, const Reading& reading) {
  const size_t firstEntry = entries_.size();
  const size_t firstValue = values_.size();
  try {
    Unpacker in(packed_.emplace_back(std::move(packed)).view());
    for (const Block& block : blocks) {
      const uint64_t records = block.items.size();
      const Entry entry = unpackEntry(in, records, firstValue, reading);
      entries_.push_back(reading.derivation != nullptr ? derive(entry, records, *reading.derivation)
                                                       : entry);
    }
    Unpacker::require(in.done());
    return true;
  } catch (const Error&) {
    entries_.resize(firstEntry);
    values_.resize(firstValue);
    addUnknown(blocks.size());
    return false;
  }
}

void FieldSummary::addMissing(std::span<const Block> blocks) {
  for (const Block& block : blocks)
    entries_.push_back(
        {0, 0, static_cast<BlockCount>(block.items.size()), SummaryForm::Tallies, true});
}

FieldSummary::Entry FieldSummary::unpackEntry(Unpacker& in, uint64_t records, size_t firstValue,
                                              const Reading& reading) {
  Entry entry{.form = in.choice(SummaryForm::Ranges)};
  if (entry.form == SummaryForm::Unknown) return entry;
  entry.missing = static_cast<BlockCount>(in.count(records));
  entry.singles = in.count(1) == 1;
  Unpacker::require(std::max({tallies_.size(), ranges_.size(), values_.size()}) < INT32_MAX);
  if (entry.form == SummaryForm::Tallies) {
    unpackTallies(in, records - entry.missing, firstValue, reading, entry);
  } else {
    unpackRanges(in, records - entry.missing, entry);
    if (reading.takeFilter) reading.takeFilter(in, entries_.size());
  }
  return entry;
}

void FieldSummary::unpackTallies(Unpacker& in, uint64_t records, size_t firstValue,
                                 const Reading& reading, Entry& entry) {
  for (uint64_t left = in.count(); left != 0; --left) {
    const Scalar value = in.scalar();
    const Derivation* derivation = reading.derivation;
    values_.push_back(derivation != nullptr ? derivation->meaningOf(value).value_or(Scalar())
                                            : value);
  }
  entry.first = static_cast<uint32_t>(tallies_.size());
  entry.count = static_cast<uint16_t>(in.count(UINT16_MAX));
  uint64_t total = 0;
  for (size_t i = 0; i < entry.count; ++i) {
    const uint64_t value = firstValue + in.count(values_.size());
    const auto having = static_cast<BlockCount>(in.count(records));
    Unpacker::require(value < values_.size() && having != 0);
    tallies_.push_back({static_cast<uint32_t>(value), having});
    total += having;
  }
  Unpacker::require(!entry.singles || total == records);
}

void FieldSummary::unpackRanges(Unpacker& in, uint64_t records, Entry& entry) {
  entry.first = static_cast<uint32_t>(ranges_.size());
  entry.count = static_cast<uint16_t>(in.count(kFamilies));
  for (size_t i = 0; i < entry.count; ++i) {
    const Family family = in.choice(Family::Time);
    ranges_.push_back({family, static_cast<BlockCount>(in.count(records)), unpackBound(in, family),
                       unpackBound(in, family)});
  }
}

// For the entry that was last unpacked, whose tallies have their meanings already.
FieldSummary::Entry FieldSummary::derive(Entry entry, uint64_t records,
                                         const Derivation& derivation) {
  if (!entry.singles || (entry.missing != 0 && !derivation.isSole)) return {};
  const auto hasMeaning = [&](Tally tally) {
    return values_[tally.value].type != Scalar::Type::Null;
  };
  if (entry.form == SummaryForm::Tallies)
    return std::ranges::all_of(tallies(entry), hasMeaning) ? entry : Entry();

  for (uint32_t number = entry.first; number < ranges_.size(); ++number) {
    Range& range = ranges_[number];
    const bool isOrdered = range.family == Family::Time ||
                           (range.family == Family::Number &&
                            TimeRules().shareUnit(range.least.toDouble(), range.most.toDouble()));
    if (!isOrdered || range.records != records - entry.missing) continue;
    const std::optional<Scalar> least = derivation.meaningOf(range.least);
    const std::optional<Scalar> most = derivation.meaningOf(range.most);
    if (!least || !most || least->type != Scalar::Type::Instant) continue;
    range = {Family::Time, range.records, *least, *most};
    return {number, 1, entry.missing, entry.form, true};
  }
  return {};
}

std::vector<uint8_t> FieldSummary::filterOut(std::span<const BloomProbe> probes,
                                             Span blocks) const {
  std::vector<uint8_t> out(blocks.size());
  if (filters && !probes.empty()) filters->ruleOut(probes, blocks, out);
  return out;
}

}  // namespace cborseek
