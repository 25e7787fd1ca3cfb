#pragma once

#include "index/stripe/column.hpp"
#include "index/stripe/field_summary.hpp"
#include "index/stripe/rows.hpp"
#include "read/stripe_fields.hpp"
#include "read/stripes.hpp"

namespace cborseek {

// All that is known of a log's blocks, as queries ask for it. A summary is loaded when it is first
// asked for, and then kept. What is damaged, or has been replaced since, is absent. Thread-safe.
class Summaries {
 public:
  // Those of `log`'s records, as the file has them now: an append moves stripes, and a poke voids
  // one. Null if there are none. `log` must outlive them.
  static std::shared_ptr<Summaries> of(const Snapshot& log);
  // Gives a new snapshot of a live log what an earlier one has loaded from the same checkpoint.
  static void carryOver(const std::shared_ptr<const Snapshot>& earlier, const Snapshot& log);
  // Whether the index is in use and lists any. It loads nothing.
  static bool areIn(const Snapshot& log);
  // How many bytes `of` would have to load. It never waits for another thread's load.
  static uint64_t unloadedBytes(const Snapshot& log);

  // Those that `log` lists, of the first `records`.
  Summaries(const Snapshot& log, uint64_t records);

  // They start at the first record, and may end before the last.
  std::span<const Block> blocks() const { return blocks_; }
  // Those that have any of the blocks. An older format has none.
  std::span<const StripeHead> stripes() const {
    return stripes_.heads().first(firstBlocks_.size());
  }
  size_t firstBlockOf(size_t stripe) const { return firstBlocks_[stripe]; }
  const Stripes& store() const { return stripes_; }
  // Those that have a summary, sorted.
  std::vector<std::string> paths() const;

  // Null if no block has one. It has an entry for each of `blocks()`.
  const FieldSummary* field(const FieldSet& fields, size_t number);
  // In the order of their blocks, which they need not all cover.
  std::span<const FilterGroup> words(std::string_view path);
  // How many bytes those two would have to load. It never waits for another thread's load.
  uint64_t unloadedBytes(const FieldSet& fields, size_t number);

  // Null if it cannot be had. It is not kept.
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
