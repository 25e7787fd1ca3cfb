#include "query/groups/coded_groups.hpp"

#include "index/stripe/column.hpp"

namespace cborseek {
namespace {

// Some neighbouring buckets of one width, the last of a batch's among them. A few times far
// before the rest are common, such as 0 for none.
struct BucketRun {
  static constexpr uint32_t kBuckets = 32;

  static std::optional<BucketRun> of(const GroupKeys& keys, size_t part) {
    // It starts at a multiple of so many, so that it serves many batches.
    constexpr int64_t kAlignment = 16;
    constexpr int64_t kFar = int64_t{1} << 62;
    const std::optional<Bucket>& bucket = keys.parts()[part].bucket;
    const std::optional<GroupKeys::Bounds>& bounds = keys.boundsOf(part);
    if (!bucket || !bounds) return {};
    const int64_t width = bucket->wholeWidth(bounds->least.type == Cell::Type::Time);
    const int64_t most = bounds->most.integer();
    if (width == 0 || width > kFar / kBuckets || most < 0 || most > kFar) return {};
    const int64_t least =
        std::max({bounds->least.integer(), most - width * (kBuckets - kAlignment - 1), int64_t{0}});
    const int64_t start = least - least % (width * kAlignment);
    return {{bounds->least.type, static_cast<uint64_t>(start), static_cast<uint64_t>(width)}};
  }

  Cell::Type type;
  uint64_t start;
  uint64_t width;
};

}  // namespace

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

  // Of the rows that share a slot, only the first needs its key.
  constexpr uint32_t kPending = uint32_t{1} << 31;
  const size_t firstUsed = used_.size();
  uint32_t count = 0;
  for (const Row index : std::span(newIndexes_).first(unknown)) {
    const uint32_t slot = slots_[index];
    const bool isFirst = known_[slot] == 0;
    numbers_[index] = isFirst ? count : known_[slot] - kPending;
    if (!isFirst) continue;
    if (slot != kUncoded) known_[used_.emplace_back(slot)] = kPending + count;
    newRows_[count++] = rows[index];
  }
  const std::span<const uint32_t> found =
      groups.number(keys.of(matches, std::span(newRows_).first(count)));
  for (const Row index : std::span(newIndexes_).first(unknown))
    numbers_[index] = found[numbers_[index]];
  for (const uint32_t slot : std::span(used_).subspan(firstUsed))
    known_[slot] = found[known_[slot] - kPending] + 1;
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
    const std::optional<BucketRun> run = BucketRun::of(keys, part);
    const size_t digits = run ? BucketRun::kBuckets + 1 : shared.empty() ? coding.size : 2;
    if (count * digits >= kMostSlots) return false;

    const auto addDigits = [&](auto isCoded, auto digitOf) {
      for (size_t index = 0; index < rows.size(); ++index) {
        const Row row = rows[index];
        const bool isKept = isCoded(row) && (slots_[index] != kUncoded);
        slots_[index] =
            isKept ? slots_[index] + static_cast<uint32_t>(count) * digitOf(row) : kUncoded;
      }
    };
    if (run) {
      const auto start = static_cast<int64_t>(run->start);
      addDigits(
          [&](Row row) {
            return cells[row].type == Cell::Type::Missing || cells[row].integer() >= start;
          },
          [cells, run = *run](Row row) {
            return cells[row].type == Cell::Type::Missing
                       ? BucketRun::kBuckets
                       : static_cast<uint32_t>((cells[row].bits - run.start) / run.width);
          });
      nextBasis_.push(kBreak);
      nextBasis_.push(static_cast<uint8_t>(run->type));
      nextBasis_.appendLittle(run->start, sizeof run->start);
    } else if (shared.empty()) {
      nextBasis_.push(kMissingKey);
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
