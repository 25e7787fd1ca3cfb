#pragma once

#include "index/summary/words.hpp"
#include "read/snapshot.hpp"

namespace cborseek {

// Sorted. The empty path stands for whole records.
std::vector<std::string> wordPaths(const Snapshot& file);

// The stored words of one path. Rows are read as they are asked for, and not kept. Thread-safe.
class WordFilters {
 public:
  // Null if the log has none that can be used. `log` must outlive them.
  static std::unique_ptr<const WordFilters> load(const Snapshot& log, std::string_view path,
                                                 uint64_t blocks);

  std::span<const WordGroup> groups() const { return groups_; }
  // A bit for each block of a group that may have the word.
  uint64_t probe(size_t group, uint64_t hash) const;
  // Appends the rows of the first groups, and returns whether they are all sound.
  bool copyRows(size_t groups, Buffer& out) const;

 private:
  std::optional<Window> row(size_t group, uint64_t line) const;

  std::vector<WordGroup> groups_;
  // Of each group's rows, among all rows.
  std::vector<uint64_t> offsets_;
  // Those of a checkpoint, which has them in pieces.
  std::unique_ptr<const Source> loaded_;
  StoredRows rows_;
};

}  // namespace cborseek
