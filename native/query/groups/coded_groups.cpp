#include "query/groups/coded_groups.hpp"

#include "index/stripe/column.hpp"

namespace cborseek {

std::span<const uint32_t> CodedGroups::numbersOf(Vectors& matches, GroupKeys& keys,
                                                 Groups& groups) {
  const Selection& rows = matches.rows();
  keys.start(matches);
  if (!findSlots(matches, keys)) return groups.number(keys.of(matches, rows));

  size_t unknown = 0;
  for (size_t index = 0; index < rows.size(); ++index) {
    const uint32_t known = known_[slots_[index]];
    numbers_[index] = known - 1;
    newIndexes_[unknown] = static_cast<Row>(index);
    unknown += known == 0 ? 1 : 0;
  }
  if (unknown == 0) return std::span(numbers_).first(rows.size());

  for (size_t next = 0; next < unknown; ++next) newRows_[next] = rows[newIndexes_[next]];
  const std::span<const uint32_t> found =
      groups.number(keys.of(matches, std::span(newRows_).first(unknown)));
  for (size_t next = 0; next < unknown; ++next) {
    const uint32_t slot = slots_[newIndexes_[next]];
    numbers_[newIndexes_[next]] = found[next];
    if (slot != kUncoded && std::exchange(known_[slot], found[next] + 1) == 0)
      used_.push_back(slot);
  }
  return std::span(numbers_).first(rows.size());
}

// A slot has a digit for each part. Returns false if there would be too many slots, or no use in
// them.
bool CodedGroups::findSlots(Vectors& matches, const GroupKeys& keys) {
  constexpr size_t kMostSlots = size_t{1} << 17;
  if (matches.batch().stored() == nullptr) return false;
  const Selection& rows = matches.rows();
  size_t count = 1;
  nextBasis_.clear();
  std::fill_n(slots_.begin(), rows.size(), 1);
  for (size_t part = 0; part < keys.parts().size(); ++part) {
    const size_t field = keys.parts()[part].field;
    const Cell* cells = matches[field];
    const ValueCode* codes = matches.codesOf(field);
    const Coding coding = matches.codingOf(field);
    const ByteView shared = keys.sharedBucket(part);
    const size_t digits = shared.empty() ? coding.size : 2;
    if (count * digits >= kMostSlots) return false;

    const auto addDigits = [&](auto isCoded, auto digitOf) {
      for (size_t index = 0; index < rows.size(); ++index) {
        const Row row = rows[index];
        const bool isKept = isCoded(row) && (slots_[index] != kUncoded);
        slots_[index] =
            isKept ? slots_[index] + static_cast<uint32_t>(count) * digitOf(row) : kUncoded;
      }
    };
    if (shared.empty()) {
      addDigits(
          [&](Row row) { return (codes[row] != kNoCode) & (codes[row] != StoredColumn::kOther); },
          [&](Row row) { return uint32_t{codes[row]}; });
      nextBasis_.appendLittle(coding.id, sizeof coding.id);
    } else {
      addDigits([](Row /*row*/) { return true; },
                [&](Row row) { return cells[row].type == Cell::Type::Missing ? 1U : 0U; });
      nextBasis_.append(shared);
    }
    count *= digits;
  }
  if (asText(nextBasis_.view()) != asText(basis_.view())) {
    forget();
    std::swap(basis_, nextBasis_);
  }
  if (known_.size() <= count) known_.resize(count + 1);
  return true;
}

void CodedGroups::forget() {
  for (const uint32_t slot : used_) known_[slot] = 0;
  used_.clear();
}

}  // namespace cborseek
