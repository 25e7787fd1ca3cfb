#pragma once

#include "cbor/value/fields.hpp"
#include "index/stripe/column.hpp"
#include "index/stripe/packing.hpp"
#include "query/groups/key_table.hpp"
#include "query/profile/sort.hpp"
#include "write/stripe/plain_value.hpp"

namespace cborseek {

// What one field holds in the records of a stripe, from which its column, its summary and its
// filter are made. Numbers and times are kept as they come, and all else in a dictionary.
class FieldValues {
 public:
  // What a value is. Each of the four after the first has a number, and each code from
  // `kFirstEntry` on is an entry of the dictionary.
  // NOLINTNEXTLINE(performance-enum-size): the codes of entries go on from these.
  enum : ValueCode { kUnknown, kInteger, kFloat, kTime, kSpelledTime, kFirstEntry };
  static constexpr bool hasNumber(ValueCode code) {
    return static_cast<ValueCode>(code - 1) < kSpelledTime;
  }

  struct Item {
    Row row;
    ValueCode code;
  };

  // The values of one block.
  struct Part {
    std::span<const Item> items;
    // Integers, the bits of floats, or nanoseconds: one for each item that has a number.
    std::span<const int64_t> numbers;
    // The bounds of the times that are stored as text.
    std::string_view leastText;
    std::string_view mostText;
    // Whether the items may be wrong.
    bool isSpoiled;
  };

  // Rows ascend within a block. `bytes` is the value's encoding, and stays until `endBlock`.
  CBORSEEK_INLINE void addPlain(Row row, const PlainValue& value, const uint8_t* bytes) {
    const Cell cell = value.cell;
    if (cell.type == Cell::Type::Integer) return addNumber(row, kInteger, cell.integer());
    if (cell.type == Cell::Type::Time) return addNumber(row, kTime, cell.integer());
    if (cell.type == Cell::Type::Float && (cell.size == kMaxHeadSize || isCoarse(cell.real())))
      return addNumber(row, kFloat, cell.integer());
    if (cell.type == Cell::Type::Text && maySpellTime(cell.text()) &&
        addSpelled(row, asText(cell.text())))
      return;
    pending_.push(HashedKey::of({bytes, value.size}));
    items_.push({row, kPending});
  }
  // Adds a value that is present but not plain.
  void addFound(Row row, FieldReader& reader, Found found);
  void addUnknown(Row row) { items_.push({row, kUnknown}); }
  // Ends a block. Any earlier block that was never ended has no values.
  void endBlock(size_t block);

  // `spoiled` has a bit for each block whose items may be wrong.
  void finish(size_t blocks, uint64_t spoiled);

  size_t blocks() const { return ends_.size(); }
  Part operator[](size_t block) const;
  size_t size() const { return items_.size(); }
  // Whether it knows any value.
  bool isUseful() const { return numbers_.size() != 0 || entries_.size() != 0; }

  size_t entryCount() const { return entries_.size(); }
  // Whether most entries are short text with no space or slash in it, as ids are.
  bool hasTokens() const;
  uint64_t entryBytes() const { return entries_.keys().bytes(); }
  // The encoding of an entry's value. It is empty unless that is plain.
  ByteView plainEntry(ValueCode code) const {
    const ByteView entry = entries_.keys()[code - kFirstEntry];
    return entry[0] == kBreak ? ByteView() : entry;
  }

  // Calls `visit(Scalar)` for each value that a condition would test, with views of the entry.
  // Returns whether the entry is one scalar.
  template <class Visit>
  CBORSEEK_INLINE bool forEachScalar(ValueCode code, Visit visit) const {
    const ByteView entry = entries_.keys()[code - kFirstEntry];
    if (entry[0] == kBreak) [[unlikely]] {
      for (Unpacker in(entry.subspan(2)); !in.done();) visit(in.scalar());
      return entry[1] != 0;
    }
    const ByteView window(entry.data(), entry.size() + kSlack);
    const Cell cell = Cell::of(window, 0);
    if (cell.type != Cell::Type::Other) cell.withScalar(visit);
    cell.someElement(window, [&](Cell element) {
      element.withScalar(visit);
      return false;
    });
    return cell.type != Cell::Type::Other;
  }

 private:
  static constexpr size_t kSlack = 2 * Cell::kSlack;
  // The code of an item whose key has not been numbered yet.
  static constexpr ValueCode kPending = kNoCode;

  // A vector whose `push` is always inlined.
  template <class T>
  class List {
   public:
    CBORSEEK_INLINE void push(T value) { store(bytes_.extend(sizeof(T)), value); }
    void reserve(size_t more) { bytes_.room(more * sizeof(T)); }
    void clear() { bytes_.clear(); }
    size_t size() const { return bytes_.size() / sizeof(T); }
    std::span<T> all() { return {reinterpret_cast<T*>(bytes_.data()), size()}; }
    std::span<const T> all() const { return {reinterpret_cast<const T*>(bytes_.data()), size()}; }

   private:
    Buffer bytes_;
  };

  struct End {
    size_t items = 0;
    size_t numbers = 0;
    std::string leastText{};
    std::string mostText{};
  };

  // Any other narrow float keeps its width, for which a query doubts it.
  static bool isCoarse(double real) {
    return sortInQuery(Scalar::floating(real), 1, TimeRules(), false) != Sort::NarrowFloat;
  }
  static CBORSEEK_INLINE bool maySpellTime(ByteView text) {
    return text.size() >= std::size("2000-01-01T00:00:00") && text[4] == '-' && text[7] == '-';
  }

  CBORSEEK_INLINE void addNumber(Row row, ValueCode code, int64_t number) {
    items_.push({row, code});
    numbers_.push(number);
  }
  bool addSpelled(Row row, std::string_view text);
  ValueCode enterScratch();
  void enterFewNumbers();

  List<Item> items_;
  List<int64_t> numbers_;
  // The encodings of plain values. Any other entry is a break, a byte for whether it is one scalar,
  // and the normal form of each of its scalars.
  KeyTable entries_;
  std::vector<End> ends_;
  uint64_t spoiled_ = 0;

  // The open block's keys. They are numbered together, so that their cache misses overlap.
  List<HashedKey> pending_;
  std::string_view leastText_;
  std::string_view mostText_;

  std::vector<uint32_t> numbered_;
  Buffer scratch_;
};

}  // namespace cborseek
