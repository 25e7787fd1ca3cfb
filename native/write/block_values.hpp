#pragma once

#include "cbor/batch/vectors.hpp"
#include "index/summary/field_summary.hpp"
#include "query/groups/key_table.hpp"

namespace cborseek {

// What one field has held in the records of one block so far. It keeps both tallies and ranges,
// since only the whole block shows which it calls for.
class BlockValues {
 public:
  static constexpr size_t kMostTallies = 128;
  // Of a string that is tallied, and of a bound.
  static constexpr size_t kMostBytes = 64;

  struct Tally {
    OwnedScalar value;
    uint64_t hash;
    Family family;
    bool isTimeText;
    BlockCount records;
    BlockCount lastRecord;
  };

  // Takes a field of each selected row. Linear in the field's values.
  void add(Vectors& records, size_t field);
  // Gives up on the block, which queries will then read.
  void spoil() { spoiled_ = true; }
  void clear();

  // Of the summary that it goes into.
  uint64_t version = kSummaryVersion;

  bool spoiled() const { return spoiled_; }
  BlockCount missing() const { return missing_; }
  // Whether no record had anything but one scalar.
  bool singles() const { return singles_; }
  // Whether `tallies` has every value.
  bool tallied() const { return tallied_; }
  std::span<const Tally> tallies() const { return tallies_; }

  // Appends the ranges and the filter, and returns its lines. Nothing if a string has no short
  // upper bound.
  std::optional<size_t> packRanges(Buffer& out) const;

 private:
  // Unlike an `OwnedScalar`, it is read in place and reuses its memory. Strings are clipped to one
  // byte more than `kMostBytes`.
  struct Bound {
    Scalar value;
    Buffer bytes;

    void moveTo(const Scalar& scalar);
  };

  struct Range {
    BlockCount records = 0;
    BlockCount lastRecord = 0;
    Bound least;
    Bound most;
    // How often each bound has moved.
    uint32_t falls = 0;
    uint32_t rises = 0;
  };

  void addFound(FieldReader& fields, Found found);
  // Returns the value's tally, if it has one.
  Tally* addValue(const Scalar& stored);
  void addAgain(Tally& tally);
  void numberCells(Vectors& records, size_t field);
  Tally* findTally(const Scalar& value, uint64_t hash);
  Tally* addTally(const Scalar& value, uint64_t hash, bool isTimeText);
  void widen(Family family, const Scalar& value);
  bool rangesSuffice() const;

  Range& range(Family family) { return ranges_[static_cast<size_t>(family)]; }
  const Range& range(Family family) const { return ranges_[static_cast<size_t>(family)]; }

  // A record counts once, however many of its values are alike.
  template <class Counter>
  void countRecord(Counter& counter) const {
    if (std::exchange(counter.lastRecord, record_) != record_) ++counter.records;
  }

  // Counted from 1.
  BlockCount record_ = 0;
  BlockCount missing_ = 0;
  bool spoiled_ = false;
  bool singles_ = true;
  bool tallied_ = true;
  // Whether the block may yet get a filter.
  bool filtered_ = true;
  std::vector<Tally> tallies_;
  // An open-addressed table of places in `tallies_`, counted from 1.
  std::array<uint8_t, 4 * kMostTallies> slots_{};
  // While it tallies: the different cells so far, and the tally of each, counted from 1.
  KeyTable cells_;
  std::vector<uint8_t> tallyOfCell_;
  // Of one batch.
  KeyStore forms_;
  std::vector<HashedKey> hashed_;
  std::vector<uint32_t> numbers_;
  std::array<Range, kFamilies> ranges_;
  std::vector<uint64_t> hashes_;
  Buffer scratch_;
};

}  // namespace cborseek
