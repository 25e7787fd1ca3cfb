#pragma once

#include "index/stripe/column.hpp"
#include "index/stripe/field_summary.hpp"
#include "index/stripe/rows.hpp"
#include "read/stripe_fields.hpp"
#include "read/stripes.hpp"

namespace cborseek {

// The summaries of a log's blocks, for queries. Each summary is loaded on first use and then
// cached. A summary that is damaged or has been replaced counts as absent. Thread-safe.
class Summaries {
 public:
  // Returns the summaries of `log`'s records from the file's current state, since an append moves
  // stripes and a poke voids one. Null if there are none. `log` must outlive the result.
  static std::shared_ptr<Summaries> of(const Snapshot& log);
  // Gives a new snapshot of a live log what an earlier one has loaded from the same checkpoint.
  static void carryOver(const std::shared_ptr<const Snapshot>& earlier, const Snapshot& log);
  // Whether the index is in use and lists any summaries. Loads nothing.
  static bool areIn(const Snapshot& log);
  // How many bytes `of` would have to load. It never waits for another thread's load.
  static uint64_t unloadedBytes(const Snapshot& log);

  // Uses the summaries that `log` lists for its first `records` records.
  Summaries(const Snapshot& log, uint64_t records);

  // The blocks start at the first record, and may end before the last.
  std::span<const Block> blocks() const { return blocks_; }
  // The stripes that contain any of `blocks()`. Empty for an older format.
  std::span<const StripeHead> stripes() const {
    return stripes_.heads().first(firstBlocks_.size());
  }
  size_t firstBlockOf(size_t stripe) const { return firstBlocks_[stripe]; }
  const Stripes& store() const { return stripes_; }
  // Returns the paths that have a summary, sorted.
  std::vector<std::string> paths() const;

  // Returns a field's summary, with an entry for each of `blocks()`, or null if no block has one.
  const FieldSummary* field(const FieldSet& fields, size_t number);
  // Returns a path's word filters in block order. Some blocks may have no filter.
  std::span<const FilterGroup> words(std::string_view path);
  // Estimates the bytes that must be loaded for a field's summary and filters. Never waits for
  // another thread's load.
  uint64_t unloadedBytes(const FieldSet& fields, size_t number);

  // Loads a column without caching it. Returns null if the column is unavailable.
  std::unique_ptr<const StoredColumn> column(size_t stripe, const StripePiece& piece) const;

 private:
  // A path and, for a role, the field that is named for it, the unit, and whether there is a zone.
  using FieldKey = std::tuple<std::string, std::string, std::optional<TimeUnit>, bool>;

  struct Words {
    std::vector<FilterGroup> groups;
    std::unique_ptr<const Source> owner;
  };

  static FieldKey keyOf(const FieldSet& fields, size_t number);
  std::unique_ptr<FieldSummary> loadField(const FieldSet& fields, size_t number) const;
  std::unique_ptr<FieldSummary> loadOlderField(const FieldSet& fields, size_t number) const;
  std::optional<FilterGroup> filtersOf(size_t stripe, PieceKind kind, std::string_view path) const;

  const Snapshot& log_;
  const Stripes stripes_;
  std::vector<Block> blocks_;
  std::vector<size_t> firstBlocks_;
  std::mutex mutex_;
  std::map<FieldKey, std::unique_ptr<const FieldSummary>> fields_;
  std::map<std::string, Words, std::less<>> words_;
};

}  // namespace cborseek
