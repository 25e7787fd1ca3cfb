// A field's Bloom filters as a long log's frame stores them: apart from the summary, and by rows.
// docs/internals/summaries.md gives their bytes.
#pragma once

#include <map>

#include "index/summary/rows.hpp"

namespace cborseek {

inline constexpr uint64_t kFilterRowsVersion = 1;
inline std::string filterRowsName(std::string_view path) {
  return std::string("filterRows:").append(path);
}

// Where an entry that has a filter ends in a summary's bytes, which is where the filter does.
struct FilterPlace {
  size_t end;
  size_t lines;
};

// Filters of one length lie together on a shelf, so that a look-up is one range for each length.
class FilterShelves {
 public:
  // Returns the filter's number on its shelf. `arrange` must follow the last.
  uint64_t add(size_t lines) { return shelves_[lines].filters++; }
  void arrange();

  struct Row {
    uint64_t offset;
    uint64_t filters;
  };
  // The row that has this line of the filter with this number among those of its length.
  Row rowOf(size_t lines, uint64_t number, size_t line) const;

 private:
  struct Shelf {
    uint64_t offset = 0;
    uint64_t filters = 0;

    uint64_t lineBytes() const;
  };

  std::map<size_t, Shelf> shelves_;
};

struct SplitSummary {
  Buffer summary;
  Buffer rows;
};

// Moves the filters out of a summary. Nothing if they are so few that they load quickly with it.
// The salt of their rows is the hash of what is left, which ties them to it.
std::optional<SplitSummary> splitFilters(ByteView summary, std::span<const FilterPlace> filters);

// The reverse. Nothing if a row cannot be had.
std::optional<Buffer> joinFilters(ByteView summary, std::span<const FilterPlace> filters,
                                  const StoredRows& rows);

}  // namespace cborseek
