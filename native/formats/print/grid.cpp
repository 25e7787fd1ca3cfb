#include "formats/print/grid.hpp"

#include "cbor/resolve/children.hpp"
#include "cbor/resolve/transcoder.hpp"
#include "cbor/wire/tags.hpp"
#include "formats/print/diagnostic.hpp"

namespace cborseek::print {
namespace {

constexpr size_t kMostHeldRows = 10'000;
constexpr size_t kMostHeldBytes = size_t{16} << 20;
constexpr size_t kMostColumns = 4096;
// A table is for a person, so later records add columns only up to the first of these.
constexpr size_t kMostTableColumns = 32;
constexpr size_t kMostInFirstRow = 256;
constexpr size_t kMostOmitted = 20;
// A map at a longer path is one cell, so that paths do not repeat a long key without bound.
constexpr size_t kLongestPrefix = 256;

// Whether a spreadsheet would make a formula or a number of this text. An apostrophe counts too,
// so that taking one off any cell that has one gives the text back.
bool needsApostrophe(std::string_view text) {
  constexpr std::string_view kMarks = "=+-@'";
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  if (text.empty()) return false;
  // A spreadsheet may drop a control character, and take what follows for the start.
  if (static_cast<uint8_t>(text[0]) < ' ' || kMarks.find(text[0]) != std::string_view::npos)
    return true;
  return (text[0] == '.' || (text[0] >= '0' && text[0] <= '9')) &&
         text.find_first_not_of("0123456789.,eE+% ") == std::string_view::npos &&
         std::ranges::count(text, '.') <= 1;
}

// Returns whether the text was valid.
bool appendCsvText(Buffer& out, ByteView text, bool escapesFormulas) {
  out.append(escapesFormulas && needsApostrophe(asText(text)) ? "\"'" : "\"");
  bool valid = true;
  if (copyPlain(out.room(text.size()), text)) {
    out.extend(text.size());
  } else {
    while (!text.empty()) {
      const utf8::Character c = utf8::decode(text);
      if (c.value == '"') out.push('"');
      utf8::append(out, c.value);
      valid = valid && c.valid;
      text = text.subspan(c.size);
    }
  }
  out.push('"');
  return valid;
}

std::string pointerTo(std::string_view key) {
  std::string pointer = "/";
  for (const char c : key) pointer += c == '~' ? "~0" : c == '/' ? "~1" : std::string(1, c);
  return pointer;
}

// Sees through the tags that only say which class a value had.
Value bare(Resolver& resolver, const Value& value) {
  if (!value.isTag(tag::kMap) && !value.isTag(tag::kDateText)) return value;
  const Value content = resolver.resolve({value.body});
  return content.kind == (value.isTag(tag::kMap) ? Kind::Map : Kind::Text) ? content : value;
}

}  // namespace

Grid::Grid(Buffer& out, InvalidText& invalidText, Style style,
           const std::vector<std::string>& columns)
    : out_(out),
      invalidText_(invalidText),
      style_(style),
      mostColumns_(style == Style::Csv ? kMostColumns : kMostInFirstRow),
      jsonWriter_(json_, invalidText) {
  for (const std::string& name : columns) {
    if (addColumn(name) != fields_.size()) continue;
    const size_t key = paths_.add(pointerTo(name));
    try {
      fields_.push_back({key, paths_.add(name)});
    } catch (const Error&) {
      // It is no path, but may be a key.
      fields_.push_back({key, key});
    }
  }
  if (!columns.empty()) reader_.emplace(paths_);
}

uint64_t Grid::add(Resolver& resolver, Place record) {
  row_.cells.clear();
  row_.text.clear();
  const uint64_t end = reader_ ? pick(resolver, record) : flatten(resolver, record);
  if (style_ == Style::Tabs) mostColumns_ = kMostTableColumns;

  if (learning) return end;
  if (settled_) {
    write(row_);
  } else {
    held_.push_back(row_);
    heldBytes_ += row_.text.size() + row_.cells.size() * sizeof(Cell);
    if (held_.size() >= kMostHeldRows || heldBytes_ >= kMostHeldBytes) flush();
  }
  return end;
}

void Grid::flush() {
  if (settled_ || learning || (names_.empty() && held_.empty())) return;
  if (names_.empty()) addColumn("value");
  settled_ = true;
  Row header;
  for (const std::string& name : names_) {
    const size_t start = header.text.size();
    appendText(header.text, asBytes(name), 0);
    header.cells.push_back({header.cells.size(), 0, {start, header.text.size()}});
  }
  write(header);
  for (Row& row : std::exchange(held_, {})) write(row);
}

uint64_t Grid::pick(Resolver& resolver, Place record) {
  const uint64_t end = reader_->read(resolver, record);
  for (size_t column = 0; column < fields_.size(); ++column) {
    Found found = reader_->find(fields_[column][0]);
    if (found.places.empty()) found = reader_->find(fields_[column][1]);
    if (found.spread) {
      Buffer array;
      appendHead(array, Kind::Array, found.places.size());
      for (const Place place : found.places) transcode(resolver, place, array);
      BytesResolver own(array.view(), resolver.limits());
      cell(*own, own->resolve({}), column);
    } else if (!found.places.empty()) {
      cell(resolver, bare(resolver, resolver.resolve(found.places[0])), column);
    } else if (names_[column] == "value") {
      const Value whole = bare(resolver, resolver.resolve(record));
      if (whole.kind != Kind::Map) cell(resolver, whole, column);
    }
  }
  return end;
}

uint64_t Grid::flatten(Resolver& resolver, Place record) {
  const Value value = bare(resolver, resolver.resolve(record));
  path_ = value.kind == Kind::Map ? "" : "value";
  return value.kind == Kind::Map ? members(resolver, value) : field(resolver, record);
}

uint64_t Grid::members(Resolver& resolver, const Value& map) {
  const Resolver::Level level(resolver, map.head);
  const size_t prefix = path_.size();
  Children entries(resolver, map);
  while (entries.next()) {
    const uint64_t offset = entries.offset();
    const Key key = entries.key();
    path_.resize(prefix);
    if (key.isNamed() && utf8::isValid(asBytes(key.name()))) {
      path_ += key.name();
    } else {
      json_.clear();
      appendDiagnostic(json_, key.encoded(), resolver, offset);
      path_ += asText(json_.view());
    }
    entries.pass(field(resolver, entries.value()));
  }
  return entries.offset();
}

uint64_t Grid::field(Resolver& resolver, Place place) {
  const Value value = bare(resolver, resolver.resolve(place));
  const bool whole =
      value.kind != Kind::Map || path_.size() > kLongestPrefix || !Children(resolver, value).next();
  if (!whole) {
    path_ += '.';
    return members(resolver, value);
  }
  const std::optional<size_t> column = findColumn();
  if (learning) {
    if (column) row_.cells.push_back({*column, 0, {}});
    return skip(resolver.reader(), place);
  }
  if (column) return cell(resolver, value, *column);
  json_.clear();
  return jsonWriter_.write(resolver, value);
}

uint64_t Grid::cell(Resolver& resolver, const Value& value, size_t column) {
  const size_t start = row_.text.size();
  uint64_t end = 0;
  if (value.kind == Kind::Text) {
    const Resolver::Content content = resolver.content(value);
    appendText(row_.text, content.bytes, value.head);
    end = content.end;
  } else {
    json_.clear();
    end = jsonWriter_.write(resolver, value);
    const ByteView json = json_.view();
    // The one string that is left is a time, which needs no escapes.
    if (json[0] == '"') row_.text.append(json.subspan(1, json.size() - 2));
    else if (json[0] == '[' || json[0] == '{') appendText(row_.text, json, value.head);
    else if (json[0] != 'n' || style_ != Style::Csv) row_.text.append(json);
  }
  row_.cells.push_back({column, resolver.depth(), {start, row_.text.size()}});
  return end;
}

std::optional<size_t> Grid::findColumn() {
  const size_t likeliest = row_.cells.empty() ? 0 : row_.cells.back().column + 1;
  if (likeliest < names_.size() && names_[likeliest] == path_) return likeliest;
  if (const auto known = columns_.find(path_); known != columns_.end()) return known->second;
  if (!settled_ && names_.size() < mostColumns_) return addColumn(path_);
  omit(path_);
  return {};
}

size_t Grid::addColumn(const std::string& name) {
  const auto [entry, added] = columns_.try_emplace(name, names_.size());
  if (added) names_.push_back(name);
  return entry->second;
}

void Grid::omit(const std::string& path) {
  if (omitted_.size() < kMostOmitted) omitted_.insert(path);
}

void Grid::appendText(Buffer& out, ByteView text, uint64_t offset) {
  const bool valid = style_ == Style::Csv ? appendCsvText(out, text, escapesFormulas)
                                          : appendEscaped(out, text, Escaping::Terminal);
  if (!valid) invalidText_.found(offset);
}

void Grid::write(Row& row) {
  // As in a path, a key with a dot wins over a nested map, and the first of duplicates wins.
  std::ranges::sort(row.cells, {}, [](const Cell& cell) {
    return std::tuple(cell.column, cell.depth, cell.text.begin, cell.text.end);
  });
  const size_t start = out_.size();
  auto cell = row.cells.begin();
  for (size_t column = 0; column < names_.size(); ++column) {
    if (column != 0) out_.push(style_ == Style::Csv ? ',' : '\t');
    if (cell == row.cells.end() || cell->column != column) continue;
    out_.append(row.text.view().subspan(cell->text.begin, cell->text.size()));
    for (const uint32_t depth = cell->depth; cell != row.cells.end() && cell->column == column;
         ++cell)
      if (cell->depth != depth) omit(names_[column]);
  }
  // Readers of CSV skip an empty line.
  if (style_ == Style::Csv && out_.size() == start) out_.append("\"\"");
  out_.push('\n');
}

}  // namespace cborseek::print
