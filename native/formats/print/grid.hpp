#pragma once

#include <map>
#include <set>

#include "cbor/value/fields.hpp"
#include "formats/print/json.hpp"

namespace cborseek::print {

// Writes records as rows under a header, with a column for each dotted path. Unless the columns are
// given, they are those of the first records, which are held back until there are enough.
class Grid {
 public:
  enum class Style : uint8_t {
    Csv,
    // Cells between tabs, escaped for a terminal. The facade aligns them.
    Tabs,
  };

  Grid(Buffer& out, InvalidText& invalidText, Style style, const std::vector<std::string>& columns);

  // Whether CSV text that a spreadsheet would not keep as text gets an apostrophe.
  bool escapesFormulas = true;

  // While it is set, records only add columns.
  bool learning = false;
  // Whether records may yet add columns to CSV.
  bool canLearn() const { return style_ == Style::Csv && !reader_ && !settled_; }

  // Returns the offset after the record. If it throws, the record leaves no row.
  uint64_t add(Resolver& resolver, Place record);
  // Settles the columns, if there are any yet, and writes the rows that were held back.
  void flush();
  void discardHeld() { held_.clear(); }

  // Some of the paths whose values found no cell.
  const std::set<std::string>& omitted() const { return omitted_; }

 private:
  struct Cell {
    size_t column;
    // How many maps it is within.
    uint32_t depth;
    Span text;
  };

  struct Row {
    std::vector<Cell> cells;
    Buffer text;
  };

  uint64_t pick(Resolver& resolver, Place record);
  uint64_t flatten(Resolver& resolver, Place record);
  uint64_t members(Resolver& resolver, const Value& map);
  uint64_t field(Resolver& resolver, Place place);
  uint64_t cell(Resolver& resolver, const Value& value, size_t column);
  std::optional<size_t> findColumn();
  size_t addColumn(const std::string& name);
  void omit(const std::string& path);
  void appendText(Buffer& out, ByteView text, uint64_t offset);
  void write(Row& row);

  Buffer& out_;
  InvalidText& invalidText_;
  Style style_;
  // For columns that were given: each as one key, which is how a query's rows have it, and as a
  // path.
  FieldSet paths_;
  std::vector<std::array<size_t, 2>> fields_;
  std::optional<FieldReader> reader_;
  size_t mostColumns_;
  bool settled_ = false;
  std::vector<std::string> names_;
  std::map<std::string, size_t> columns_;
  std::set<std::string> omitted_;
  std::vector<Row> held_;
  size_t heldBytes_ = 0;

  Row row_;
  std::string path_;
  Buffer json_;
  JsonWriter jsonWriter_;
};

}  // namespace cborseek::print
