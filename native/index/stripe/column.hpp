// The values of one field in the records of a stripe. docs/internals/stripes.md gives the bytes.
#pragma once

#include <cmath>

#include "cbor/batch/cell.hpp"
#include "cbor/batch/coding.hpp"
#include "cbor/batch/selection.hpp"
#include "index/stripe/blocks.hpp"

namespace cborseek {

// What the whole numbers of a column stand for. Their order is that of the values.
struct NumberForm {
  enum class Meaning : uint8_t {
    Integer,
    // The value is the stored integer divided by 10^`scale`.
    Decimal,
    // The bits of a float, with all but the sign inverted if it is negative.
    Float,
    // The stored integer is nanoseconds since 1970, divided by 10^`scale`.
    Time,
    // Like `Time`, for a time that the record stores as text. The text itself is not kept.
    SpelledTime,
  };
  static constexpr unsigned kMostScale = 9;
  static constexpr std::array<int64_t, kMostScale + 1> kPowers{
      1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000, 1'000'000'000};

  static CBORSEEK_INLINE int64_t flipped(uint64_t bits) {
    return static_cast<int64_t>(bits >> 63 == 0 ? bits : bits ^ INT64_MAX);
  }

  template <Meaning kMeaning>
  CBORSEEK_INLINE Cell cellOf(int64_t number) const {
    const auto bits = static_cast<uint64_t>(number);
    if constexpr (kMeaning == Meaning::Integer) {
      return {Cell::Type::Integer, 0, bits};
    } else if constexpr (kMeaning >= Meaning::Time) {
      const auto nanos = static_cast<int64_t>(bits * static_cast<uint64_t>(kPowers[scale]));
      const int64_t rest = nanos % Instant::kNanosPerSecond;
      return Cell::ofTime(
          {nanos / Instant::kNanosPerSecond - (rest < 0 ? 1 : 0),
           static_cast<uint32_t>(rest < 0 ? rest + Instant::kNanosPerSecond : rest)});
    } else {
      const double real = kMeaning == Meaning::Float
                              ? std::bit_cast<double>(flipped(bits))
                              : static_cast<double>(number) / static_cast<double>(kPowers[scale]);
      const Cell floating{Cell::Type::Float, kMaxHeadSize, std::bit_cast<uint64_t>(real)};
      if (!wholeAreIntegers || !(std::abs(real) < 0x1p53)) return floating;
      const auto whole = static_cast<int64_t>(real);
      return Cell::pick(static_cast<double>(whole) == real,
                        {Cell::Type::Integer, 0, static_cast<uint64_t>(whole)}, floating);
    }
  }
  Cell cellOf(int64_t number) const;

  static CBORSEEK_INLINE bool isSafeInteger(double real) {
    return real > -0x1p53 && real < 0x1p53 &&
           static_cast<double>(static_cast<int64_t>(real)) == real;
  }

  Meaning meaning = Meaning::Integer;
  unsigned scale = 0;
  // Whether a decimal or a float that is whole stands for an integer, as JavaScript writes one.
  bool wholeAreIntegers = false;
};

// How one block's values are packed. Each is a number of `width` bits. One below `codes` counts
// from `firstCode`, and any other from `base`, once `codes` has been taken from it.
struct PackedBlock {
  // The widest value that one unaligned 8-byte load can read at any bit offset.
  static constexpr unsigned kWidest = 57;
  static constexpr unsigned kRowWidth = 9;

  // Whether the values are only those of some rows. Those rows come first: as their numbers, or as
  // a bit for each record if that is shorter.
  bool isSparse(uint64_t records) const { return listed != records; }
  bool hasBitmap(uint64_t records) const {
    return isSparse(records) && records < listed * kRowWidth;
  }
  uint64_t rowBits(uint64_t records) const {
    return isSparse(records) ? std::min(records, listed * kRowWidth) : 0;
  }
  uint64_t bytes(uint64_t records) const { return divideUp(rowBits(records) + listed * width, 8); }

  uint64_t listed = 0;
  unsigned width = 0;
  ValueCode firstCode = 0;
  ValueCode codes = 0;
  int64_t base = 0;
};

// Immutable once it is unpacked.
class StoredColumn {
 public:
  // The first two codes. Each other one is a value of the dictionary.
  static constexpr ValueCode kMissing = 0;
  static constexpr ValueCode kOther = 1;
  static constexpr ValueCode kFirstEntry = 2;

  // Null if the bytes are no column of these blocks.
  static std::unique_ptr<const StoredColumn> unpack(Buffer packed, std::span<const Block> blocks);
  // Returns the column of a field that no record has.
  static std::unique_ptr<const StoredColumn> ofMissing(std::span<const Block> blocks);

  const NumberForm& form() const { return form_; }
  Coding coding() const { return {id_, entries_.size(), dictionary_}; }

  // Fills the cells and the codes of some rows, which count from record `first` of a block.
  void fill(size_t block, size_t first, const Selection& rows, Cell* cells, ValueCode* codes) const;

  const PackedBlock& operator[](size_t block) const { return blocks_[block]; }
  Cell entry(ValueCode code) const { return entries_[code]; }
  // Calls `put(row, packed)` for those of the same rows that are listed, and perhaps for others of
  // their batch.
  template <class Put>
  CBORSEEK_INLINE void forEachListed(size_t block, size_t first, const Selection& rows,
                                     Put put) const;
  // Whether every record of the block has a value.
  bool isDense(size_t block) const { return !blocks_[block].isSparse(blocks_[block].records); }
  // Keeps the rows of a dense block for which `test(packed)` holds.
  template <class Test>
  CBORSEEK_INLINE void keep(size_t block, size_t first, Selection& rows, Test test) const {
    const Located located = blocks_[block];
    rows.keep([&](Row row) { return test(located.denseValue(first + row)); });
  }

 private:
  struct Located : PackedBlock {
    uint64_t bitsAt(size_t at, uint64_t count) const {
      return load<uint64_t>(bits + at / 8) >> (at % 8) & ((uint64_t{1} << count) - 1);
    }
    uint64_t denseValue(size_t record) const { return bitsAt(record * width, width); }

    const uint8_t* bits;
    uint64_t records;
  };

  void unpackDictionary(ByteView dictionary);
  template <NumberForm::Meaning kMeaning>
  void fillAs(size_t block, size_t first, const Selection& rows, Cell* cells,
              ValueCode* codes) const;

  Buffer packed_;
  uint64_t id_ = Coding::newId();
  NumberForm form_;
  ByteView dictionary_;
  // The cell for each code.
  std::vector<Cell> entries_{Cell(), Cell{Cell::Type::Other}};
  std::vector<Located> blocks_;
};

template <class Put>
void StoredColumn::forEachListed(size_t block, size_t first, const Selection& rows, Put put) const {
  // A copy, since the stores of `put` could change anything that is read through a pointer.
  const Located located = blocks_[block];
  const uint64_t records = located.records;
  if (!located.isSparse(records)) {
    for (const Row row : rows) put(row, located.denseValue(first + row));
    return;
  }

  const uint64_t values = located.rowBits(records);
  size_t index = 0;
  const auto putNext = [&](size_t record) {
    if (record - first < kBatchRows)
      put(record - first, located.bitsAt(values + index * located.width, located.width));
    ++index;
  };
  if (!located.hasBitmap(records)) {
    for (size_t row = 0; row < located.listed; ++row)
      putNext(located.bitsAt(row * PackedBlock::kRowWidth, PackedBlock::kRowWidth));
    return;
  }
  for (size_t word = 0; word < std::min<size_t>(records, first + kBatchRows); word += 32) {
    uint64_t present = located.bitsAt(word, std::min<uint64_t>(records - word, 32));
    if (word + 32 <= first) index += static_cast<size_t>(std::popcount(std::exchange(present, 0)));
    for (; present != 0 && index < located.listed; present &= present - 1)
      putNext(word + static_cast<size_t>(std::countr_zero(present)));
  }
}

}  // namespace cborseek
