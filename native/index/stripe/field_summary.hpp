// What one field holds in each block, once loaded. docs/internals/stripes.md gives the bytes.
#pragma once

#include <deque>
#include <functional>

#include "index/stripe/blocks.hpp"
#include "index/stripe/bloom.hpp"

namespace cborseek {

class Unpacker;

// Values that conditions can order among themselves. Text that spells a time is both `Text` and
// `Time`.
enum class Family : uint8_t { Null, NaN, Number, Text, Bytes, Boolean, Time };
inline constexpr size_t kFamilies = 7;

// The first family of a value that is not `Other`.
inline Family familyOf(const Scalar& value) {
  switch (value.type) {
    case Scalar::Type::Number: return value.isNaN() ? Family::NaN : Family::Number;
    case Scalar::Type::Text: return Family::Text;
    case Scalar::Type::Bytes: return Family::Bytes;
    case Scalar::Type::Boolean: return Family::Boolean;
    case Scalar::Type::Instant: return Family::Time;
    default: return Family::Null;
  }
}

constexpr bool hasBounds(Family family) { return family >= Family::Number; }
// Whether the family's values go into Bloom filters.
constexpr bool isFiltered(Family family) {
  return family >= Family::Number && family <= Family::Bytes;
}

// What a block's summary holds.
enum class SummaryForm : uint8_t {
  // Nothing, since a record could not be read.
  Unknown,
  // Each value, with the number of records that have it.
  Tallies,
  // Ranges, and perhaps a Bloom filter.
  Ranges,
};

// The Bloom filters of a field's blocks.
class BlockFilters {
 public:
  virtual ~BlockFilters() = default;

  // Sets 1 for each block whose filter passes none of the probes. `probes` must be sorted by hash.
  virtual void ruleOut(std::span<const BloomProbe> probes, Span blocks,
                       std::span<uint8_t> out) const = 0;
};

// One field's summary of each block. It is filled in block order, and then shared between threads.
class FieldSummary {
 public:
  // How many records have the value with this number in `values()`.
  struct Tally {
    uint32_t value;
    BlockCount records;
  };

  // How many records have a value of a family, all of which lie within these bounds.
  struct Range {
    Family family;
    BlockCount records;
    Scalar least;
    Scalar most;
  };

  // Small, since a look-up goes through one for every block.
  struct Entry {
    // The index of the entry's first tally or range.
    uint32_t first = 0;
    uint16_t count = 0;
    BlockCount missing = 0;
    SummaryForm form = SummaryForm::Unknown;
    // Whether each record has one scalar, or lacks the field.
    bool singles = false;
  };

  // Turns the summary of a stored field into that of a role.
  struct Derivation {
    // Nothing if the meaning depends on the rest of the record.
    std::function<std::optional<Scalar>(const Scalar&)> meaningOf;
    // Whether a record that lacks the field lacks the role.
    bool isSole = false;
  };

  // How to read what `add` is given.
  struct Reading {
    // Null for the field as it is stored. A block with a record that it cannot derive is `Unknown`.
    const Derivation* derivation = nullptr;
    // For older versions, which have a filter after each block's ranges.
    std::function<void(Unpacker&, size_t block)> takeFilter{};
  };

  // These functions add entries for the next blocks. If the bytes are damaged, they add `Unknown`
  // entries and return false.
  bool add(Buffer packed, std::span<const Block> blocks, const Reading& reading);
  void addUnknown(size_t blocks) { entries_.resize(entries_.size() + blocks); }
  void addMissing(std::span<const Block> blocks);

  // Whether a block may hold `derived` values that its entry leaves out.
  bool mayOmitDerived(const Entry& entry) const { return omitsDerived && !entry.singles; }

  const Entry& operator[](size_t block) const { return entries_[block]; }
  // Every value that a tally names. Each stripe lists its own, so they repeat.
  std::span<const Scalar> values() const { return values_; }

  // `tallies` and `ranges` return an empty span for an entry of another form.
  std::span<const Tally> tallies(const Entry& entry) const {
    if (entry.form != SummaryForm::Tallies) return {};
    return std::span(tallies_).subspan(entry.first, entry.count);
  }
  std::span<const Range> ranges(const Entry& entry) const {
    if (entry.form != SummaryForm::Ranges) return {};
    return std::span(ranges_).subspan(entry.first, entry.count);
  }

  // For each of these blocks, 1 if `filters` rules it out.
  std::vector<uint8_t> filterOut(std::span<const BloomProbe> probes, Span blocks) const;

  // The field's Bloom filters. May be null.
  std::unique_ptr<const BlockFilters> filters;
  // True for format version 1, which has no `derived` values and reads only RFC 3339 text as times.
  bool omitsDerived = false;

 private:
  Entry unpackEntry(Unpacker& in, uint64_t records, size_t firstValue, const Reading& reading);
  void unpackTallies(Unpacker& in, uint64_t records, size_t firstValue, const Reading& reading,
                     Entry& entry);
  void unpackRanges(Unpacker& in, uint64_t records, Entry& entry);
  Entry derive(Entry entry, uint64_t records, const Derivation& derivation);

  // The buffers that the scalars point into.
  std::deque<Buffer> packed_;
  std::vector<Entry> entries_;
  std::vector<Scalar> values_;
  std::vector<Tally> tallies_;
  std::vector<Range> ranges_;
};

}  // namespace cborseek
