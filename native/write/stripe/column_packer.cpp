#include "write/stripe/column_packer.hpp"

#include <cmath>

namespace cborseek {
namespace {

using Meaning = NumberForm::Meaning;

// Calls `visit(code, number)` for each item that has a number.
template <class Visit>
CBORSEEK_INLINE void forEachNumber(const FieldValues& values, Visit visit) {
  for (size_t block = 0; block < values.blocks(); ++block) {
    const FieldValues::Part part = values[block];
    const int64_t* number = part.numbers.data();
    if (part.numbers.empty()) continue;
    for (const FieldValues::Item item : part.items) {
      if (FieldValues::hasNumber(item.code)) visit(item.code, *number++);
    }
  }
}

// A near multiple of ten to the `-scale`, which the caller checks.
CBORSEEK_INLINE int64_t scaled(double real, unsigned scale) {
  const double product = real * static_cast<double>(NumberForm::kPowers[scale]);
  return std::abs(product) < 0x1p62 ? static_cast<int64_t>(product + std::copysign(0.5, product))
                                    : 0;
}

NumberForm formOfTimes(const FieldValues& values, ValueCode kind) {
  NumberForm form{kind == FieldValues::kTime ? Meaning::Time : Meaning::SpelledTime,
                  NumberForm::kMostScale};
  forEachNumber(values, [&](ValueCode code, int64_t nanos) {
    while (code == kind && nanos % NumberForm::kPowers[form.scale] != 0) --form.scale;
  });
  return form;
}

NumberForm formOfFloats(const FieldValues& values, size_t integers, size_t floats) {
  NumberForm form{Meaning::Decimal};
  size_t whole = 0;
  size_t misfits = 0;
  const size_t mostMisfits = (integers + floats) / 32;
  forEachNumber(values, [&](ValueCode code, int64_t bits) {
    if (code != FieldValues::kFloat) return;
    const auto real = std::bit_cast<double>(bits);
    whole += NumberForm::isSafeInteger(real) ? 1 : 0;
    for (NumberForm finer = form; misfits <= mostMisfits; ++finer.scale) {
      if (finer.cellOf<Meaning::Decimal>(scaled(real, finer.scale)).integer() == bits) form = finer;
      else if (finer.scale < NumberForm::kMostScale) continue;
      else ++misfits;
      break;
    }
  });
  if (misfits > mostMisfits) form = {Meaning::Float};
  else if (misfits == floats) return {};
  form.wholeAreIntegers = integers > whole;
  return form;
}

// The one that holds most of the numbers.
NumberForm formOf(const FieldValues& values) {
  std::array<size_t, FieldValues::kFirstEntry> counts{};
  forEachNumber(values, [&](ValueCode code, int64_t /*number*/) { ++counts[code]; });
  const auto [unknown, integers, floats, times, spelled] = counts;
  if (std::max(times, spelled) > integers + floats)
    return formOfTimes(values, times > spelled ? FieldValues::kTime : FieldValues::kSpelledTime);
  return floats == 0 ? NumberForm() : formOfFloats(values, integers, floats);
}

// The number that a reader turns back into just this value, if there is one.
CBORSEEK_INLINE std::optional<int64_t> storedAs(const NumberForm& form, ValueCode code,
                                                int64_t number) {
  if (form.meaning == Meaning::Integer)
    return code == FieldValues::kInteger ? std::optional(number) : std::nullopt;
  if (form.meaning >= Meaning::Time) {
    if (code != (form.meaning == Meaning::Time ? FieldValues::kTime : FieldValues::kSpelledTime))
      return {};
    return number / NumberForm::kPowers[form.scale];
  }
  if (code > FieldValues::kFloat) return {};
  const bool isFloat = code == FieldValues::kFloat;
  const double real = isFloat ? std::bit_cast<double>(number) : static_cast<double>(number);
  const bool isDecimal = form.meaning == Meaning::Decimal;
  const int64_t stored =
      isDecimal ? scaled(real, form.scale) : NumberForm::flipped(std::bit_cast<uint64_t>(real));
  const Cell read =
      isDecimal ? form.cellOf<Meaning::Decimal>(stored) : form.cellOf<Meaning::Float>(stored);
  if (read.integer() != number || (read.type == Cell::Type::Float) != isFloat) return {};
  return stored;
}

// Appends numbers of up to `PackedBlock::kWidest` bits, the first in the lowest.
class BitWriter {
 public:
  BitWriter(Buffer& out, size_t bytes) : next_(out.room(bytes + sizeof(uint64_t))) {
    out.commit(bytes);
  }

  CBORSEEK_INLINE void put(uint64_t number, unsigned width) {
    held_ |= number << count_;
    count_ += width;
    store(next_, held_);
    next_ += count_ / 8;
    held_ = count_ == 64 ? 0 : held_ >> (count_ / 8 * 8);
    count_ %= 8;
  }

 private:
  uint8_t* next_;
  uint64_t held_ = 0;
  unsigned count_ = 0;
};

class ColumnPacker {
 public:
  explicit ColumnPacker(const FieldValues& values)
      : codes_(FieldValues::kFirstEntry + values.entryCount(), StoredColumn::kOther) {
    ValueCode next = StoredColumn::kFirstEntry;
    for (size_t code = FieldValues::kFirstEntry; code < codes_.size(); ++code) {
      const ByteView entry = values.plainEntry(static_cast<ValueCode>(code));
      dictionary_.append(entry);
      if (!entry.empty()) codes_[code] = next++;
    }
    form_ = formOf(values);
  }

  void add(const FieldValues::Part& part, uint64_t records) {
    PackedBlock block{records, 0, StoredColumn::kOther, 1};
    if (!part.isSpoiled && convert(part) && plan(part.items.size(), records, block))
      write(part.items, records, block);
    else others_ += records;
    for (const uint64_t number : {block.listed, uint64_t{block.width}, uint64_t{block.firstCode},
                                  uint64_t{block.codes}, static_cast<uint64_t>(block.base)})
      appendCount(blocks_, number);
  }

  uint64_t size() const { return dictionary_.size() + bits_.size() + blocks_.size(); }
  // How many rows must be read from their records.
  uint64_t others() const { return others_; }

  PackedColumn finish() const {
    PackedColumn column{
        form_.meaning == Meaning::SpelledTime ? PieceKind::TimeColumn : PieceKind::Column, {}};
    appendCount(column.bytes, static_cast<uint64_t>(form_.meaning));
    appendCount(column.bytes, form_.scale);
    appendCount(column.bytes, form_.wholeAreIntegers ? 1 : 0);
    appendBytes(column.bytes, dictionary_.view());
    appendBytes(column.bytes, bits_.view());
    column.bytes.append(blocks_.view());
    return column;
  }

 private:
  // The codes and the numbers of one block, as they are stored.
  struct Converted {
    std::array<ValueCode, Block::kMostItems> codes;
    std::array<int64_t, Block::kMostItems> numbers;
    ValueCode leastCode;
    ValueCode mostCode;
    int64_t base;
    // How many numbers lie from the least to the greatest.
    uint64_t range;
  };

  // Returns false if the numbers lie too far apart.
  bool convert(const FieldValues::Part& part) {
    const NumberForm form = form_;
    const int64_t* number = part.numbers.data();
    ValueCode leastCode = kNoCode;
    ValueCode mostCode = 0;
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    uint64_t others = 0;
    for (size_t index = 0; index < part.items.size(); ++index) {
      const ValueCode kind = part.items[index].code;
      if (const auto stored =
              FieldValues::hasNumber(kind) ? storedAs(form, kind, *number++) : std::nullopt) {
        block_.codes[index] = kNoCode;
        block_.numbers[index] = *stored;
        least = std::min(least, *stored);
        most = std::max(most, *stored);
        continue;
      }
      const ValueCode code = block_.codes[index] = codes_[kind];
      leastCode = std::min(leastCode, code);
      mostCode = std::max(mostCode, code);
      others += code == StoredColumn::kOther ? 1 : 0;
    }
    others_ += others;
    const uint64_t distance =
        least > most ? 0 : static_cast<uint64_t>(most) - static_cast<uint64_t>(least);
    block_.leastCode = leastCode;
    block_.mostCode = mostCode;
    block_.base = least > most ? 0 : least;
    block_.range = least > most ? 0 : distance + 1;
    return distance >> PackedBlock::kWidest == 0;
  }

  // Lists either all the rows or those that have a value, whichever is smaller.
  bool plan(uint64_t present, uint64_t records, PackedBlock& block) const {
    const auto listing = [&](uint64_t listed) {
      const ValueCode first = listed != present ? StoredColumn::kMissing : block_.leastCode;
      const auto codes = static_cast<ValueCode>(first == kNoCode ? 0 : block_.mostCode - first + 1);
      const uint64_t choices = std::max<uint64_t>(codes + block_.range, 1);
      return PackedBlock{listed, static_cast<unsigned>(std::bit_width(choices - 1)),
                         codes == 0 ? ValueCode{0} : first, codes, block_.base};
    };
    const PackedBlock dense = listing(records);
    const PackedBlock sparse = listing(present);
    if (dense.width > PackedBlock::kWidest) return false;
    block = sparse.bytes(records) <= dense.bytes(records) ? sparse : dense;
    return true;
  }

  void write(std::span<const FieldValues::Item> items, uint64_t records, const PackedBlock block) {
    if (block.bytes(records) == 0) return;
    BitWriter out(bits_, block.bytes(records));
    const bool isSparse = block.isSparse(records);
    if (block.hasBitmap(records)) {
      std::array<uint32_t, Block::kMostItems / 32> words{};
      for (const FieldValues::Item item : items) words[item.row / 32] |= 1U << item.row % 32;
      for (size_t first = 0; first < records; first += 32)
        out.put(words[first / 32], std::min<unsigned>(records - first, 32));
    } else if (isSparse) {
      for (const FieldValues::Item item : items) out.put(item.row, PackedBlock::kRowWidth);
    }
    const uint64_t origin = static_cast<uint64_t>(block.base) - block.codes;
    size_t row = 0;
    for (size_t index = 0; index < items.size(); ++index, ++row) {
      for (; !isSparse && row < items[index].row; ++row)
        out.put(StoredColumn::kMissing, block.width);
      const ValueCode code = block_.codes[index];
      out.put(code == kNoCode ? static_cast<uint64_t>(block_.numbers[index]) - origin
                              : code - uint64_t{block.firstCode},
              block.width);
    }
    for (; !isSparse && row < records; ++row) out.put(StoredColumn::kMissing, block.width);
  }

  NumberForm form_;
  // The stored code for each code of the values.
  std::vector<ValueCode> codes_;
  Buffer dictionary_;
  Buffer bits_;
  Buffer blocks_;
  uint64_t others_ = 0;
  Converted block_{};
};

}  // namespace

std::optional<PackedColumn> packColumn(const FieldValues& values, std::span<const Block> blocks,
                                       uint64_t mostBytes) {
  constexpr uint64_t kRowsPerOther = 8;
  const uint64_t records = blocks.back().items.end - blocks.front().items.begin;
  if (values.entryBytes() > 2 * mostBytes) return {};
  ColumnPacker packer(values);
  for (size_t block = 0; block < blocks.size(); ++block) {
    packer.add(values[block], blocks[block].items.size());
    if (packer.size() > mostBytes || packer.others() * kRowsPerOther > records) return {};
  }
  return packer.finish();
}

}  // namespace cborseek
