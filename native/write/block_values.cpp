#include "write/block_values.hpp"

#include "cbor/value/time_rules.hpp"
#include "cbor/wire/tags.hpp"
#include "index/summary/packing.hpp"
#include "query/groups/group_keys.hpp"

namespace cborseek {
namespace {

// Long arrays would make a filter about as large as the data.
constexpr size_t kMostHashes = 32 * Block::kMostItems;

Scalar withBytes(Scalar string, ByteView bytes) {
  string.bytes = bytes;
  return string;
}

// `least` and `most`, cut a few bytes after they first differ. False if no cut `most` is above it.
bool appendStringBounds(Buffer& out, const Scalar& least, const Scalar& most) {
  constexpr size_t kTellingBytes = 8;
  const auto shared =
      static_cast<size_t>(std::ranges::mismatch(least.bytes, most.bytes).in1 - least.bytes.begin());
  const size_t kept = std::min(shared + kTellingBytes, BlockValues::kMostBytes);
  appendScalar(out, withBytes(least, least.bytes.first(std::min(kept, least.bytes.size()))));

  for (size_t size = kept; size < most.bytes.size(); ++size) {
    if (most.bytes[size - 1] == UINT8_MAX) continue;
    appendScalar(out, withBytes(most, most.bytes.first(size)));
    ++out.data()[out.size() - 1];
    return true;
  }
  appendScalar(out, most);
  return most.bytes.size() <= BlockValues::kMostBytes;
}

}  // namespace

void BlockValues::Bound::moveTo(const Scalar& scalar) {
  value = scalar;
  bytes.clear();
  bytes.append(scalar.bytes.first(std::min(scalar.bytes.size(), kMostBytes + 1)));
  value.bytes = bytes.view();
}

CBORSEEK_INLINE void BlockValues::widen(Family family, const Scalar& value) {
  Range& known = range(family);
  if (known.records == 0) {
    known.least.moveTo(value);
    known.most.moveTo(value);
  } else if (std::is_gt(order(value, known.most.value))) {
    known.most.moveTo(value);
    ++known.rises;
  } else if (std::is_lt(order(value, known.least.value))) {
    known.least.moveTo(value);
    ++known.falls;
  }
  countRecord(known);
}

void BlockValues::addFound(FieldReader& fields, Found found) {
  if (found.places.empty()) {
    ++missing_;
    return;
  }
  if (found.meaning != nullptr) {
    addValue(*found.meaning);
    return;
  }
  const Value value = fields.open(found.places[0]);
  // A map that is a time is still a map to a group, and a UUID still has its tag.
  if (found.spread || value.isContainer() || value.isTag(tag::kUuid)) singles_ = false;
  fields.forEach(found, [&](const Scalar& one) { addValue(one); });
}

// A cell that has come before then needs no hash of the summary's, and no comparison.
void BlockValues::numberCells(Vectors& records, size_t field) {
  forms_.clear();
  for (const Row row : records.rows()) {
    const Cell cell = records[field][row];
    if (cell.type != Cell::Type::Missing && cell.type < Cell::Type::Time && cell.size <= kMostBytes)
      appendNormal(forms_.open(), cell);
    forms_.endKey();
  }
  forms_.hashAll(hashed_);
  cells_.number(hashed_, numbers_);
  tallyOfCell_.resize(cells_.size());
}

void BlockValues::add(Vectors& records, size_t field) {
  if (tallied_) numberCells(records, field);
  for (size_t index = 0; index < records.rows().size(); ++index) {
    const Row row = records.rows()[index];
    const Cell cell = records[field][row];
    ++record_;
    uint8_t* known =
        tallied_ && hashed_[index].size != 0 ? &tallyOfCell_[numbers_[index]] : nullptr;
    if (known != nullptr && *known != 0) {
      addAgain(tallies_[*known - 1]);
    } else if (cell.type == Cell::Type::Missing) {
      ++missing_;
    } else if (cell.type == Cell::Type::Other) {
      FieldReader& fields = records.open(row);
      addFound(fields, fields.find(field));
    } else {
      const Tally* tally = cell.withScalar([&](const Scalar& value) { return addValue(value); });
      if (known != nullptr && tally != nullptr)
        *known = static_cast<uint8_t>(tally - tallies_.data() + 1);
    }
  }
}

BlockValues::Tally* BlockValues::addValue(const Scalar& stored) {
  if (stored.type == Scalar::Type::Other || (stored.derived && version == 1)) [[unlikely]] {
    singles_ = false;
    return nullptr;
  }
  std::optional<Scalar> plain;
  const Scalar& value = stored.derived ? plain.emplace(stored.preferringFloat()) : stored;
  const Family family = familyOf(value);
  if (family == Family::Number &&
      (value.bytes.size() > kMostBytes || value.form == Scalar::Form::Fraction)) [[unlikely]] {
    spoiled_ = true;
    return nullptr;
  }

  const bool toFilter = filtered_ && isFiltered(family);
  const uint64_t hash = tallied_ || toFilter ? hashOf(value, scratch_) : 0;
  if (Tally* tally = tallied_ ? findTally(value, hash) : nullptr) {
    addAgain(*tally);
    return tally;
  }

  widen(family, value);
  std::optional<Instant> time;
  if (family == Family::Text)
    time = version == 1 ? TimeText::readRfc3339(asText(value.bytes))
                        : TimeRules().spelledInstantOf(value);
  if (time) widen(Family::Time, Scalar::time(*time));
  Tally* tally = tallied_ ? addTally(value, hash, time.has_value()) : nullptr;
  if (toFilter) hashes_.push_back(hash);
  if (filtered_) filtered_ = hashes_.size() <= kMostHashes && !rangesSuffice();
  return tally;
}

void BlockValues::addAgain(Tally& tally) {
  countRecord(tally);
  countRecord(range(tally.family));
  if (tally.isTimeText) countRecord(range(Family::Time));
}

BlockValues::Tally* BlockValues::findTally(const Scalar& value, uint64_t hash) {
  for (size_t slot = hash; slots_[slot % slots_.size()] != 0; ++slot) {
    Tally& tally = tallies_[slots_[slot % slots_.size()] - 1];
    if (tally.hash == hash && std::is_eq(order(tally.value.view(), value))) return &tally;
  }
  return nullptr;
}

BlockValues::Tally* BlockValues::addTally(const Scalar& value, uint64_t hash, bool isTimeText) {
  tallied_ = tallies_.size() < kMostTallies && value.bytes.size() <= kMostBytes;
  if (!tallied_) return nullptr;
  tallies_.push_back({OwnedScalar(value), hash, familyOf(value), isTimeText, 1, record_});
  size_t slot = hash;
  while (slots_[slot % slots_.size()] != 0) ++slot;
  slots_[slot % slots_.size()] = static_cast<uint8_t>(tallies_.size());
  return &tallies_.back();
}

// Times and counters drift, so that the ranges of their blocks barely overlap and a filter would
// add nothing. Shuffled values move a bound about seven times in a block.
bool BlockValues::rangesSuffice() const {
  constexpr uint32_t kDriftingMoves = 20;
  const auto drifts = [&](Family family) {
    return std::max(range(family).rises, range(family).falls) >= kDriftingMoves;
  };
  return (drifts(Family::Number) || drifts(Family::Time)) && range(Family::Bytes).records == 0 &&
         range(Family::Text).records <= range(Family::Time).records;
}

std::optional<size_t> BlockValues::packRanges(Buffer& out) const {
  const auto isUsed = [](const Range& known) { return known.records != 0; };
  appendCount(out, static_cast<uint64_t>(std::ranges::count_if(ranges_, isUsed)));
  for (size_t number = 0; number < kFamilies; ++number) {
    const auto family = static_cast<Family>(number);
    const Range& known = range(family);
    if (!isUsed(known)) continue;
    appendCount(out, number);
    appendCount(out, known.records);
    if (family == Family::Text || family == Family::Bytes) {
      if (!appendStringBounds(out, known.least.value, known.most.value)) return {};
    } else if (hasBounds(family)) {
      appendScalar(out, known.least.value);
      appendScalar(out, known.most.value);
    }
  }

  std::vector<BloomLine> filter;
  if (filtered_) filter = buildBloom(hashes_);
  appendHead(out, Kind::Bytes, filter.size() * sizeof(BloomLine));
  for (const BloomLine& line : filter) store(out.extend(sizeof line), line.words);
  return filter.size();
}

void BlockValues::clear() {
  record_ = missing_ = 0;
  spoiled_ = false;
  singles_ = tallied_ = filtered_ = true;
  tallies_.clear();
  slots_ = {};
  cells_.clear();
  tallyOfCell_.clear();
  ranges_ = {};
  hashes_.clear();
}

}  // namespace cborseek
