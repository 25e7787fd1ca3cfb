#pragma once

#include "cbor/value/fields.hpp"
#include "index/summary/field_summary.hpp"
#include "read/word_filters.hpp"

namespace cborseek {

// These look in the frame even if its index was refused or ignored.
bool hasBlocks(const Snapshot& file);
// Nothing if the frame has no checksums that `unpackBlocks` accepts.
std::optional<std::vector<Block>> storedBlocks(const Snapshot& file);
// The paths that follow a prefix in the names of extensions, up to this version. Sorted.
std::vector<std::string> pathsNamed(const Snapshot& file, std::string_view prefix,
                                    uint64_t version);
std::vector<std::string> summarizedPaths(const Snapshot& file);
// Of fields or of words.
bool hasSummaries(const Snapshot& file);
// The current version, unless the file has an earlier one.
uint64_t summaryVersion(const Snapshot& file, std::string_view path);
// With its filters in it, wherever they are stored.
std::optional<Buffer> loadWholeSummary(const Snapshot& file, std::string_view path,
                                       std::span<const Block> blocks);

// Whether blocks cover all the items of a log that is `startIndexed`, or of a live one its first.
bool describeItems(std::span<const Block> blocks, const Snapshot& log);

// The summaries of one snapshot of a log. Each is loaded when first asked for, and then kept. One
// that is damaged, or that an append has since replaced, is absent. Thread-safe.
class Summaries {
 public:
  static Summaries& of(const Snapshot& log) { return log.attachment<Summaries>(); }
  explicit Summaries(const Snapshot& log) : log_(log) {}

  // Whether the index is in use and lists a summary. It loads nothing.
  static bool areIn(const Snapshot& log);

  // Empty unless the index is in use, and has checksums.
  std::span<const Block> blocks();
  // Null if there is none. It has an entry for each of `blocks()`.
  const FieldSummary* field(std::string_view path);
  // As `field`, for a field of a query, which may be a role.
  const FieldSummary* field(const FieldSet& fields, size_t number);
  // The path whose stored summary describes that field, if one does. It loads nothing.
  std::optional<std::string> sourceOf(const FieldSet& fields, size_t number) const;
  // Null if there are none.
  const WordFilters* words(std::string_view path);
  // How many bytes these calls would have to load. It never waits for another thread's load.
  uint64_t unloadedBytes(std::string_view path);

 private:
  const Snapshot& log_;
  std::mutex mutex_;
  std::optional<std::vector<Block>> blocks_;
  std::map<std::string, std::optional<FieldSummary>> fields_;
  // By a role, the path of its source, and the rules that it was read by.
  std::map<std::tuple<Role, std::string, Trust, std::optional<TimeUnit>>, FieldSummary> derived_;
  std::map<std::string, std::unique_ptr<const WordFilters>> words_;
};

}  // namespace cborseek
