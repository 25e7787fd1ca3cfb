#include "write/stripe/block_ranges.hpp"

#include "cbor/value/time_rules.hpp"
#include "index/stripe/packing.hpp"

namespace cborseek {
namespace {

Scalar withBytes(Scalar string, ByteView bytes) {
  string.bytes = bytes;
  return string;
}

// `least` and `most`, cut a few bytes after they first differ. False if no cut `most` is above it.
bool appendStringBounds(Buffer& out, const Scalar& least, const Scalar& most) {
  constexpr size_t kTellingBytes = 8;
  const auto shared =
      static_cast<size_t>(std::ranges::mismatch(least.bytes, most.bytes).in1 - least.bytes.begin());
  const size_t kept = std::min(shared + kTellingBytes, BlockRanges::kMostBytes);
  appendScalar(out, withBytes(least, least.bytes.first(std::min(kept, least.bytes.size()))));

  for (size_t size = kept; size < std::min(most.bytes.size(), BlockRanges::kMostBytes + 1);
       ++size) {
    if (most.bytes[size - 1] == UINT8_MAX) continue;
    appendScalar(out, withBytes(most, most.bytes.first(size)));
    ++out.data()[out.size() - 1];
    return true;
  }
  if (most.bytes.size() > BlockRanges::kMostBytes) return false;
  appendScalar(out, most);
  return true;
}

}  // namespace

void BlockRanges::widen(Family family, const Scalar& value) {
  const auto number = static_cast<size_t>(family);
  FieldSummary::Range& range = ranges_.at(number);
  const auto isBefore = [&](const Scalar& left, const Scalar& right) {
    return family == Family::Text ? asText(left.bytes) < asText(right.bytes)
                                  : std::is_lt(order(left, right));
  };
  if (range.records == 0) range = {family, 0, value, value};
  else if (isBefore(range.most, value)) range.most = value;
  else if (isBefore(value, range.least)) range.least = value;
  if ((counted_ >> number & 1) == 0) range.records += records_;
  counted_ |= 1U << number;
}

void BlockRanges::add(const Scalar& value) {
  widen(familyOf(value), value);
  if (value.type != Scalar::Type::Text) return;
  if (const std::optional<Instant> time = TimeRules().spelledInstantOf(value))
    widen(Family::Time, Scalar::time(*time));
}

bool BlockRanges::pack(Buffer& out) const {
  const auto isUsed = [](const FieldSummary::Range& range) { return range.records != 0; };
  appendCount(out, static_cast<uint64_t>(std::ranges::count_if(ranges_, isUsed)));
  for (const auto& [family, records, least, most] : ranges_) {
    if (records == 0) continue;
    appendCount(out, static_cast<uint64_t>(family));
    appendCount(out, records);
    if (family == Family::Text || family == Family::Bytes) {
      if (!appendStringBounds(out, least, most)) return false;
    } else if (hasBounds(family)) {
      appendScalar(out, least);
      appendScalar(out, most);
    }
  }
  return true;
}

}  // namespace cborseek
