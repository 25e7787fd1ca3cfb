#pragma once

#include <set>

#include "formats/print/json.hpp"
#include "formats/print/table_cell.hpp"
#include "query/profile/profile.hpp"

namespace cborseek::print {

// Writes records as rows under a header.
class Grid {
 public:
  enum class Style : uint8_t {
    Csv,
    // Cells between tabs, escaped for a terminal. The facade aligns them.
    Tabs,
  };

  static constexpr size_t kMostOmitted = 20;
  static constexpr size_t kMostColumns = 4096;
  // A map at a longer path is one cell, so that paths do not repeat a long key without bound.
  static constexpr unsigned kLongestPrefix = 256;
  // What `columnsOf` needs of a profile.
  static constexpr Profile::Scope kScope{
      .paths = 4 * kMostColumns, .depth = kLongestPrefix + 2, .elements = 0};

  // The dotted paths of the values that are cells, as they were first seen. For a table, each
  // record is a chunk of the profile.
  static std::vector<std::string> columnsOf(const Profile& profile, Style style);
  // Adds the new names in `more` to `columns`, while there is room.
  static void addColumns(std::vector<std::string>& columns, const std::vector<std::string>& more);

  // With `flattens`, the columns are dotted paths from `columnsOf`. Otherwise they are a query's
  // columns. `rules` must outlive the grid.
  Grid(Buffer& out, InvalidText& invalidText, Style style, const std::vector<std::string>& columns,
       bool flattens, const ValueRules& rules);

  // Whether CSV text that a spreadsheet would not keep as text gets an apostrophe.
  bool escapesFormulas = true;

  void writeHeader();
  // Returns the offset after the record. It adds its cells to any `marks`.
  uint64_t write(Resolver& resolver, Place record, std::vector<Stencil::Mark>* marks = nullptr);
  // Whether all the records of this one's layout have their cells in the same places.
  bool isSettledFor(Batch& batch, Row row);
  void fill(const Stencil& stencil, Batch& batch, Row row);

  // Some of the paths whose values have found no cell since the last call.
  std::set<std::string> takeOmitted() { return std::exchange(omitted_, {}); }

 private:
  struct Entry {
    size_t column;
    // Its text is in `text_`.
    Stencil::Mark mark;
  };

  uint64_t pick(Resolver& resolver, Place record);
  uint64_t flatten(Resolver& resolver, Place record);
  uint64_t members(Resolver& resolver, const Value& map);
  uint64_t field(Resolver& resolver, Place place);
  uint64_t addCell(Resolver& resolver, Place place, size_t column);
  uint64_t appendValue(Buffer& out, Resolver& resolver, Place place, size_t column);
  std::optional<size_t> findColumn();
  void omit(const std::string& path);
  void appendText(Buffer& out, ByteView text, uint64_t offset);
  void writeCells(std::vector<Stencil::Mark>* marks);

  Buffer& out_;
  InvalidText& invalidText_;
  Style style_;
  std::vector<std::string> names_;
  std::unordered_map<std::string, size_t> columns_;
  // For a table: one for each column.
  std::vector<TableCells> tableCells_;
  // For a query's columns: each as one key, which is how its rows have it, and as a path.
  FieldSet paths_;
  std::vector<std::array<size_t, 2>> fields_;
  std::optional<FieldReader> reader_;
  std::set<std::string> omitted_;

  // The cells of the current record.
  std::vector<Entry> cells_;
  Buffer text_;
  std::string path_;
  Buffer json_;
  JsonWriter jsonWriter_;
};

}  // namespace cborseek::print
