#include "write/stripe/summary_packer.hpp"

#include <cmath>

namespace cborseek {
namespace {

// The least and the greatest of some numbers.
template <class Number>
struct NumberRange {
  CBORSEEK_INLINE void add(Number number) {
    if (count++ == 0) least = most = number;
    rises += number > most ? 1 : 0;
    falls += number < least ? 1 : 0;
    least = std::min(least, number);
    most = std::max(most, number);
  }

  // Times and counters drift, so that the ranges of their blocks barely overlap. Shuffled values
  // move a bound about seven times in a block.
  bool drifts() const {
    constexpr unsigned kDriftingMoves = 20;
    return std::max(rises, falls) >= kDriftingMoves;
  }

  template <class ToScalar>
  void addTo(BlockRanges& ranges, Family family, ToScalar toScalar) const {
    if (count == 0) return;
    ranges.startRecords(count);
    ranges.widen(family, toScalar(least));
    ranges.widen(family, toScalar(most));
  }

  Number least{};
  Number most{};
  BlockCount count = 0;
  unsigned rises = 0;
  unsigned falls = 0;
};

Scalar timeOfNanos(int64_t nanos) {
  return Scalar::time(NumberForm().cellOf<NumberForm::Meaning::Time>(nanos).time());
}

}  // namespace

SummaryPacker::SummaryPacker(const FieldValues& values, std::span<const Block> blocks,
                             size_t mostTallies)
    : values_(values),
      mostTallies_(mostTallies),
      counts_(FieldValues::kFirstEntry + values.entryCount()),
      filtered_(blocks.size()) {
  for (size_t block = 0; block < blocks.size(); ++block) {
    const FieldValues::Part part = values[block];
    const uint64_t missing = blocks[block].items.size() - part.items.size();
    const size_t start = out_.size();
    if (countUses(part) &&
        ((part.numbers.empty() && packTallies(block, missing)) || packRanges(block, part, missing)))
      continue;
    out_.truncate(start);
    appendCount(out_, static_cast<uint64_t>(SummaryForm::Unknown));
  }
}

// Returns whether every value of the block is known.
bool SummaryPacker::countUses(const FieldValues::Part& part) {
  uses_.clear();
  if (part.isSpoiled || part.numbers.size() == part.items.size()) return !part.isSpoiled;
  for (const FieldValues::Item item : part.items) {
    if (counts_[item.code]++ == 0) uses_.push_back({item.code, 0});
  }
  const bool isKnown = counts_[FieldValues::kUnknown] == 0;
  for (Use& use : uses_) use.records = std::exchange(counts_[use.code], 0);
  std::erase_if(uses_, [](Use use) { return use.code < FieldValues::kFirstEntry; });
  return isKnown;
}

void SummaryPacker::startEntry(SummaryForm form, uint64_t missing, bool singles) {
  appendCount(out_, static_cast<uint64_t>(form));
  appendCount(out_, missing);
  appendCount(out_, singles ? 1 : 0);
}

bool SummaryPacker::packTallies(size_t block, uint64_t missing) {
  // Tallies pay only where values recur between blocks.
  constexpr size_t kDefinedBytesAtFirst = size_t{8} << 10;
  constexpr size_t kDefinedBytesPerBlock = 64;
  // Lists of a few values have many combinations.
  constexpr size_t kEntriesPerValue = 4;
  if (uses_.size() > kEntriesPerValue * mostTallies_) return false;

  struct Tally {
    BlockCount records = 0;
    ValueCode lastEntry = 0;
  };
  std::map<std::string, Tally, std::less<>> tallies;
  bool singles = true;
  bool fits = true;
  Buffer form;
  for (const Use use : uses_) {
    singles &= values_.forEachScalar(use.code, [&](const Scalar& value) {
      fits =
          fits && value.bytes.size() <= BlockRanges::kMostBytes && tallies.size() <= mostTallies_;
      if (!fits) return;
      form.clear();
      appendScalar(form, value);
      Tally& tally = tallies[std::string(asText(form.view()))];
      if (std::exchange(tally.lastEntry, use.code) != use.code) tally.records += use.records;
    });
    if (!fits || tallies.size() > mostTallies_ || (singles && uses_.size() > 2 * mostTallies_))
      return false;
  }

  Buffer defined;
  size_t definitions = 0;
  for (const auto& [value, tally] : tallies) {
    if (numbers_.contains(value)) continue;
    defined.append(value);
    ++definitions;
  }
  if (definedBytes_ + defined.size() > kDefinedBytesAtFirst + block * kDefinedBytesPerBlock)
    return false;
  definedBytes_ += defined.size();

  startEntry(SummaryForm::Tallies, missing, singles);
  appendCount(out_, definitions);
  out_.append(defined.view());
  appendCount(out_, tallies.size());
  for (const auto& [value, tally] : tallies) {
    appendCount(out_, numbers_.try_emplace(value, numbers_.size()).first->second);
    appendCount(out_, tally.records);
  }
  return true;
}

// Returns whether they drift.
bool SummaryPacker::addNumbers(const FieldValues::Part& part, BlockRanges& ranges) {
  if (part.numbers.empty()) return false;
  NumberRange<int64_t> integers;
  NumberRange<double> floats;
  NumberRange<int64_t> times;
  BlockCount nans = 0;
  BlockCount spelled = 0;
  const int64_t* number = part.numbers.data();
  for (const FieldValues::Item item : part.items) {
    if (item.code == FieldValues::kInteger) {
      integers.add(*number++);
    } else if (item.code == FieldValues::kFloat) {
      const auto real = std::bit_cast<double>(*number++);
      if (std::isnan(real)) ++nans;
      else floats.add(real);
    } else if (FieldValues::hasNumber(item.code)) {
      times.add(*number++);
      spelled += item.code == FieldValues::kSpelledTime ? 1 : 0;
    }
  }
  integers.addTo(ranges, Family::Number, Scalar::signedInteger);
  floats.addTo(ranges, Family::Number, Scalar::floating);
  times.addTo(ranges, Family::Time, timeOfNanos);
  NumberRange<std::string_view>{part.leastText, part.mostText, spelled}.addTo(
      ranges, Family::Text, [](std::string_view text) { return Scalar::text(asBytes(text)); });
  NumberRange<int>{.count = nans}.addTo(ranges, Family::NaN, [](int /*none*/) { return Scalar(); });
  hasFloats_ = hasFloats_ || floats.count != 0;
  return integers.drifts() || floats.drifts() || times.count == part.numbers.size();
}

bool SummaryPacker::packRanges(size_t block, const FieldValues::Part& part, uint64_t missing) {
  // Long arrays would make a filter about as large as the data.
  constexpr uint64_t kMostFiltered = 32 * Block::kMostItems;
  BlockRanges ranges;
  bool singles = true;
  bool hasStrings = false;
  uint64_t count = part.numbers.size();
  for (const Use use : uses_) {
    ranges.startRecords(use.records);
    singles &= values_.forEachScalar(use.code, [&](const Scalar& value) {
      ranges.add(value);
      hasStrings |= value.type == Scalar::Type::Text || value.type == Scalar::Type::Bytes;
      ++count;
    });
  }
  const bool drifts = addNumbers(part, ranges);
  startEntry(SummaryForm::Ranges, missing, singles);
  if (!ranges.pack(out_)) return false;

  // The text of spelled times has not been kept.
  if (count <= kMostFiltered && part.leastText.empty()) filtered_[block] = count;
  if (filtered_[block] != 0) ++(drifts && !hasStrings ? drifting_ : scattered_);
  hasStrings_ = hasStrings_ || hasStrings;
  return true;
}

void SummaryPacker::fill(FilterRows& filters) {
  Buffer scratch;
  for (size_t block = 0; block < filtered_.size(); ++block) {
    if (filtered_[block] == 0) {
      filters.fill(block);
      continue;
    }
    const auto add = [&](const Scalar& value) {
      if (isFiltered(familyOf(value))) filters.add(block, hashOf(value, scratch));
    };
    const FieldValues::Part part = values_[block];
    countUses(part);
    for (const Use use : uses_) values_.forEachScalar(use.code, add);
    const int64_t* number = part.numbers.data();
    for (const FieldValues::Item item : part.items) {
      if (item.code == FieldValues::kInteger) add(Scalar::signedInteger(*number));
      if (item.code == FieldValues::kFloat) add(Scalar::floating(std::bit_cast<double>(*number)));
      if (FieldValues::hasNumber(item.code)) ++number;
    }
  }
}

}  // namespace cborseek
