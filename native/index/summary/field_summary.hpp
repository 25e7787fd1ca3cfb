// One field's summary, as docs/internals/summaries.md lays it out, and once loaded.
#pragma once

#include <functional>

#include "index/summary/blocks.hpp"
#include "index/summary/filter_rows.hpp"

namespace cborseek {

class Unpacker;

// A field's extension is named by this and its path, so that a query loads only what it tests.
inline constexpr std::string_view kSummaryPrefix = "summary:";
// Version 1 knows no `derived` value, and of times in text only RFC 3339.
inline constexpr uint64_t kSummaryVersion = 2;
// Mirrored in lib/codec/index-options.ts.
inline constexpr size_t kMostSummaries = 64;

// A number of records within one block.
using BlockCount = uint16_t;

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
// Whether its values go into Bloom filters.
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

// Immutable, and shared between threads.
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
    OwnedScalar least;
    OwnedScalar most;
  };

  // Small, since a look-up goes through one for every block.
  struct Entry {
    // Of its tallies or ranges.
    uint32_t first;
    // Its filter's first line or, if filters are stored by rows, its number on its shelf.
    uint32_t filter;
    uint16_t count;
    uint16_t lines;
    BlockCount missing;
    SummaryForm form;
    // Whether each record has one scalar, or lacks the field.
    bool singles;
  };

  // Linear in the bytes. Nothing if they are damaged, or describe other blocks. It reads from
  // `rows` later, if that is where its filters are.
  static std::optional<FieldSummary> unpack(ByteView packed, std::span<const Block> blocks,
                                            uint64_t version = kSummaryVersion,
                                            StoredRows rows = {});

  // The summary of a field that is derived from this one. `meaningOf` gives the derived value, or
  // nothing if that depends on the rest of the record. `keepsOrder` is whether all the numbers
  // between two mean times in their order. A block with any other record becomes `Unknown`.
  FieldSummary derived(std::span<const Block> blocks,
                       const std::function<std::optional<Scalar>(const Scalar&)>& meaningOf,
                       const std::function<bool(double, double)>& keepsOrder) const;

  // Whether a block may hold `derived` values that its entry leaves out.
  bool mayOmitDerived(const Entry& entry) const { return version_ == 1 && !entry.singles; }

  const Entry& operator[](size_t block) const { return entries_[block]; }
  // Every value that a tally names, in the order of first use.
  std::span<const OwnedScalar> values() const { return values_; }

  // Each is empty for an entry of another form.
  std::span<const Tally> tallies(const Entry& entry) const {
    if (entry.form == SummaryForm::Ranges) return {};
    return std::span(tallies_).subspan(entry.first, entry.count);
  }
  std::span<const Range> ranges(const Entry& entry) const {
    if (entry.form != SummaryForm::Ranges) return {};
    return std::span(ranges_).subspan(entry.first, entry.count);
  }

  // For each of these blocks, 1 if its filter passes none of the probes. They are in the order of
  // their hashes.
  std::vector<uint8_t> filterOut(std::span<const BloomProbe> probes, Span blocks) const;
  const StoredRows& rows() const { return rows_; }
  // Of the filters of the first blocks.
  std::vector<FilterPlace> filterPlaces(size_t blocks) const;

  // How many bytes and values come before a block, or before the end.
  struct Mark {
    size_t bytes = 0;
    size_t values = 0;
  };
  Mark markBefore(size_t block) const { return marks_[block]; }

 private:
  Entry unpackEntry(Unpacker& in, uint64_t records);
  void unpackTallies(Unpacker& in, uint64_t records, Entry& entry);
  void unpackRanges(Unpacker& in, uint64_t records, Entry& entry);
  void unpackFilter(Unpacker& in, Entry& entry);
  void shelveFilters();
  void probeLines(std::span<const BloomProbe> probes, Span blocks, std::span<uint8_t> out) const;
  void probeRows(std::span<const BloomProbe> probes, Span blocks, std::span<uint8_t> out) const;
  uint64_t passingRows(std::span<const BloomProbe> probes, const Entry& entry) const;

  uint64_t version_ = kSummaryVersion;
  std::vector<Entry> entries_;
  std::vector<Mark> marks_;
  std::vector<OwnedScalar> values_;
  std::vector<Tally> tallies_;
  std::vector<Range> ranges_;
  std::vector<BloomLine> lines_;
  FilterShelves shelves_;
  StoredRows rows_;
};

inline std::string summaryName(std::string_view path) {
  return std::string(kSummaryPrefix).append(path);
}

}  // namespace cborseek
