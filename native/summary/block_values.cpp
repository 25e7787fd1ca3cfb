#include "summary/block_values.hpp"

#include "summary/packing.hpp"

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

void BlockValues::add(FieldReader& fields, size_t field) {
  ++record_;
  const Found found = fields.find(field);
  if (found.places.empty()) {
    ++missing_;
    return;
  }
  if (!found.spread) [[likely]] {
    const Value value = fields.open(found.places[0]);
    if (value.kind != Kind::Array) return addValue(readScalar(fields.resolver(), value));
  }
  singles_ = false;
  fields.forEach(found, [&](const Scalar& value) { addValue(value); });
}

void BlockValues::addValue(const Scalar& value) {
  if (value.type == Scalar::Type::Other) [[unlikely]] {
    singles_ = false;
    return;
  }
  const Family family = familyOf(value);
  if (family == Family::Number && value.bytes.size() > kMostBytes) [[unlikely]]
    return spoil();

  const uint64_t hash = tallied_ || isFiltered(family) ? hashOf(value, scratch_) : 0;
  if (Tally* tally = tallied_ ? findTally(value, hash) : nullptr) {
    countRecord(*tally);
    countRecord(range(family));
    if (tally->isTimeText) countRecord(range(Family::Time));
    return;
  }

  widen(family, value);
  const std::optional<Instant> time = family == Family::Text ? value.asInstant() : std::nullopt;
  if (time) widen(Family::Time, Scalar::time(*time));
  if (tallied_) addTally(value, hash, time.has_value());
  if (isFiltered(family) && hashes_.size() <= kMostHashes) hashes_.push_back(hash);
}

BlockValues::Tally* BlockValues::findTally(const Scalar& value, uint64_t hash) {
  for (size_t slot = hash; slots_[slot % slots_.size()] != 0; ++slot) {
    Tally& tally = tallies_[slots_[slot % slots_.size()] - 1];
    if (tally.hash == hash && std::is_eq(order(tally.value.view(), value))) return &tally;
  }
  return nullptr;
}

void BlockValues::addTally(const Scalar& value, uint64_t hash, bool isTimeText) {
  tallied_ = tallies_.size() < kMostTallies && value.bytes.size() <= kMostBytes;
  if (!tallied_) return;
  tallies_.push_back({OwnedScalar(value), hash, isTimeText, 1, record_});
  size_t slot = hash;
  while (slots_[slot % slots_.size()] != 0) ++slot;
  slots_[slot % slots_.size()] = static_cast<uint8_t>(tallies_.size());
}

void BlockValues::widen(Family family, Scalar value) {
  Range& known = range(family);
  value.bytes = value.bytes.first(std::min(value.bytes.size(), kMostBytes + 1));
  if (known.records == 0) {
    known.least = known.most = OwnedScalar(value);
  } else if (std::is_gt(order(value, known.most.view()))) {
    known.most = OwnedScalar(value);
    ++known.rises;
  } else if (std::is_lt(order(value, known.least.view()))) {
    known.least = OwnedScalar(value);
    ++known.falls;
  }
  countRecord(known);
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

bool BlockValues::packRanges(Buffer& out) const {
  const auto isUsed = [](const Range& known) { return known.records != 0; };
  appendCount(out, static_cast<uint64_t>(std::ranges::count_if(ranges_, isUsed)));
  for (size_t number = 0; number < kFamilies; ++number) {
    const auto family = static_cast<Family>(number);
    const Range& known = range(family);
    if (!isUsed(known)) continue;
    appendCount(out, number);
    appendCount(out, known.records);
    if (family == Family::Text || family == Family::Bytes) {
      if (!appendStringBounds(out, known.least.view(), known.most.view())) return false;
    } else if (hasBounds(family)) {
      appendScalar(out, known.least.view());
      appendScalar(out, known.most.view());
    }
  }

  std::vector<BloomLine> filter;
  if (hashes_.size() <= kMostHashes && !rangesSuffice()) filter = buildBloom(hashes_);
  appendHead(out, Kind::Bytes, filter.size() * sizeof(BloomLine));
  for (const BloomLine& line : filter) store(out.extend(sizeof line), line.words);
  return true;
}

void BlockValues::clear() {
  record_ = missing_ = 0;
  spoiled_ = false;
  singles_ = tallied_ = true;
  tallies_.clear();
  slots_ = {};
  ranges_ = {};
  hashes_.clear();
}

}  // namespace cborseek
