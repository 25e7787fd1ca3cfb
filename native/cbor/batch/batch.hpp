#pragma once

#include "cbor/batch/selection.hpp"
#include "cbor/resolve/resolver.hpp"
#include "cbor/wire/layouts.hpp"

namespace cborseek {

class Vectors;

// Gives the fields of records from stored columns, and finds a record only when it is asked to.
class StoredRecords {
 public:
  virtual ~StoredRecords() = default;

  // Fills the vectors for the selected rows of the batch that was last started.
  virtual void fill(Vectors& vectors) = 0;
  // Returns a record's span, whose end may be an estimate. `isRead` says whether the caller will
  // read the bytes.
  virtual Span locate(uint64_t position, bool isRead) = 0;
};

// Up to `kBatchRows` records that start in one window of a source. It keeps that window, so views
// of it stay valid wherever the resolver goes. One per thread and source, filled again and again.
class Batch {
 public:
  struct Record {
    uint64_t position;
    uint64_t offset;
    // The record's size, which is an estimate for a picked record with no layout.
    uint64_t size;
    // Null if the record has no known layout.
    const Layouts::Fit* fit;
  };

  // What the records have in common.
  struct Home {
    // For the elements of an array: the top-level item that holds it.
    std::optional<uint64_t> item{};
    // The place of any one of the records.
    Place sample{};
    std::span<const uint64_t> structuralTags{};
    // Changes whenever the file is rewritten, which moves its records.
    uint8_t revision = 0;
  };

  // `layouts` must outlive the batch.
  Batch(Layouts& layouts, const Home& common) : home(common), layouts_(layouts) {}

  void clear() {
    size_ = bytes_ = 0;
    stored_ = nullptr;
  }
  // Resets the batch to the records at these positions, without reading any of them.
  void startStored(Resolver& resolver, StoredRecords& stored, Span positions) {
    resolver_ = &resolver;
    stored_ = &stored;
    first_ = positions.begin;
    size_ = positions.size();
    window_ = {};
  }
  // Empties the batch, for records from this offset on. `resolver` is used until it is next
  // emptied.
  void start(Resolver& resolver, uint64_t offset) {
    clear();
    resolver_ = &resolver;
    layouts_.startRun();
    resolver_->reader().scanFrom(offset);
    window_ = resolver_->reader().window();
  }

  // Whether a record at this offset can join the others.
  CBORSEEK_INLINE bool hasRoomAt(uint64_t offset) const {
    // A record that the window cuts would pass for one with no layout.
    return size_ < kBatchRows && bytes_ < kMostBytes && !layouts_.isRunFull() &&
           offset >= window_.begin && offset - window_.begin + kMargin <= window_.bytes.size();
  }

  // As `Layouts::extendRun`, for as many records from this offset on as there is room for.
  CBORSEEK_INLINE std::span<const Layouts::Fit> fit(uint64_t offset, uint64_t count,
                                                    uint64_t stop = UINT64_MAX) {
    if (!home.sample.isPlain() || !layouts_.awake()) return {};
    return layouts_.extendRun(window_.bytes.subspan(offset - window_.begin),
                              std::min<uint64_t>(count, kBatchRows - size_), stop);
  }

  CBORSEEK_INLINE Row add(const Record& record) {
    records_[size_] = record;
    bytes_ += record.size;
    return static_cast<Row>(size_++);
  }

  size_t size() const { return size_; }
  // Null unless the batch was started with `startStored`.
  StoredRecords* stored() const { return stored_; }
  // Stored records have only their positions here.
  CBORSEEK_INLINE Record operator[](Row row) const {
    return stored_ == nullptr ? records_[row] : Record{first_ + row, 0, 0, nullptr};
  }
  CBORSEEK_INLINE Record locate(Row row, bool isRead = false) const {
    if (stored_ == nullptr) return records_[row];
    const Span bytes = stored_->locate(first_ + row, isRead);
    return {first_ + row, bytes.begin, bytes.size(), nullptr};
  }
  const Window& window() const { return window_; }
  Resolver& resolver() const { return *resolver_; }
  const Layouts& layouts() const { return layouts_; }

  // The bytes of a record that has a layout.
  ByteView bytesOf(Row row) const {
    return window_.bytes.subspan(records_[row].offset - window_.begin, records_[row].size);
  }

  // Readies the resolver for a record, which any error is then about.
  CBORSEEK_INLINE Place enter(Row row) {
    blamed = (*this)[row].position;
    const uint64_t offset = locate(row, true).offset;
    resolver_->enter(home.item.value_or(offset));
    return placeAt(offset);
  }
  // Whether a record is `{}`, as an erased one is.
  bool isEmptyMap(Row row) {
    const Value record = resolver_->resolve(enter(row));
    return record.isDefinite(Kind::Map) && record.argument == 0;
  }
  Place placeAt(uint64_t offset) const {
    return {offset, home.sample.rowKeys, home.sample.cellTag};
  }

  Home home;
  // The rows that are still wanted.
  Selection selection;
  // The position of the record that an error is about.
  uint64_t blamed = 0;

 private:
  static constexpr uint64_t kMostBytes = uint64_t{128} << 10;
  static constexpr uint64_t kMargin = uint64_t{2} << 10;

  Resolver* resolver_ = nullptr;
  Layouts& layouts_;
  StoredRecords* stored_ = nullptr;
  uint64_t first_ = 0;
  Window window_;
  std::array<Record, kBatchRows> records_{};
  size_t size_ = 0;
  uint64_t bytes_ = 0;
};

// A record that has been found before, and is to be read again.
struct Pick {
  // Larger sizes are clamped to this value.
  static constexpr uint32_t kLargest = (1U << 24) - 1;

  static Pick of(const Batch& batch, Row row) {
    const Batch::Record record = batch.locate(row);
    return {record.position, record.offset,
            static_cast<uint32_t>(std::min<uint64_t>(record.size, kLargest)), batch.home.revision};
  }

  uint64_t position;
  uint64_t offset;
  uint32_t size;
  uint8_t revision;
};

}  // namespace cborseek
