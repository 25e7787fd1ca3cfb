#include "formats/print/grid.hpp"

#include "cbor/value/found.hpp"
#include "cbor/wire/tags.hpp"
#include "formats/print/diagnostic.hpp"

namespace cborseek::print {
namespace {

// A table is for a person, so later records add columns only up to the first of these.
constexpr size_t kMostTableColumns = 32;
constexpr size_t kMostInFirstRow = 256;

// Whether a spreadsheet would make a formula or a number of this text. An apostrophe counts too,
// so that taking one off any cell that has one gives the text back.
bool needsApostrophe(std::string_view text) {
  constexpr std::string_view kMarks = "=+-@'";
  if (!text.empty() && static_cast<uint8_t>(text[0]) > '@') [[likely]]
    return false;
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  if (text.empty()) return false;
  // A spreadsheet may drop a control character, and take what follows for the start.
  if (static_cast<uint8_t>(text[0]) < ' ' || kMarks.find(text[0]) != std::string_view::npos)
    return true;
  const auto isDigit = [](char c) { return c >= '0' && c <= '9'; };
  int points = 0;
  const auto isOfNumber = [&](char c) {
    return isDigit(c) ||
           (c == '.' ? ++points == 1
                     : c == ',' || c == 'e' || c == 'E' || c == '+' || c == '%' || c == ' ');
  };
  return (text[0] == '.' || isDigit(text[0])) && std::ranges::all_of(text, isOfNumber);
}

// Returns whether the text was valid.
bool appendCsvText(Buffer& out, ByteView text, bool escapesFormulas) {
  out.append(escapesFormulas && needsApostrophe(asText(text)) ? "\"'" : "\"");
  bool valid = true;
  if (copyPlain(out.room(text.size()), text)) {
    out.extend(text.size());
  } else {
    valid = utf8::isValid(text);
    uint8_t* to = out.room(2 * text.size());
    for (size_t at = 0; valid && at < text.size(); ++at) {
      to[0] = text[at];
      to[1] = '"';
      to += text[at] == '"' ? 2 : 1;
    }
    out.commit(static_cast<size_t>(to - out.room(0)));
    while (!valid && !text.empty()) {
      const utf8::Character c = utf8::decode(text);
      if (c.value == '"') out.push('"');
      utf8::append(out, c.value);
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

void appendKey(std::string& path, Key key, Resolver& resolver, uint64_t offset) {
  if (key.isNamed() && utf8::isValid(asBytes(key.name()))) {
    path += key.name();
    return;
  }
  Buffer notation;
  appendDiagnostic(notation, key.encoded(), resolver, offset);
  path += asText(notation.view());
}

// Adds the columns that the values of a node need. `path` is null for the record itself.
void findColumns(const ProfileNode& node, const std::string* path,
                 std::vector<std::pair<Sighting, std::string>>& found) {
  bool opens = false;
  for (const ProfileNode::Tally& tally : node.tallies) {
    const bool isBare = tally.tag.value_or(tag::kMap) == tag::kMap;
    const bool isFlattened =
        isBare &&
        (path == nullptr ? tally.sort == Sort::Map || tally.sort == Sort::EmptyMap
                         : tally.sort == Sort::Map && path->size() <= Grid::kLongestPrefix);
    if (!isFlattened) found.emplace_back(tally.first, path != nullptr ? *path : "value");
    opens = opens || isFlattened;
  }
  if (!opens) return;
  for (const auto& member : node.members) {
    std::string within = path != nullptr ? *path + '.' : "";
    BytesResolver resolver(asBytes(member->key));
    if (member->isNamed) within += member->key;
    else appendKey(within, Key(asBytes(member->key)), *resolver, 0);
    findColumns(*member, &within, found);
  }
}

}  // namespace

std::vector<std::string> Grid::columnsOf(const Profile& profile, Style style) {
  std::vector<std::pair<Sighting, std::string>> found;
  findColumns(profile.root(), nullptr, found);
  std::ranges::sort(found);
  std::vector<std::string> columns;
  std::set<std::string_view> known;
  for (const auto& [first, path] : found) {
    const size_t most = style == Style::Csv ? kMostColumns
                        : first.chunk == 0  ? kMostInFirstRow
                                            : kMostTableColumns;
    if (columns.size() < most && known.insert(path).second) columns.push_back(path);
  }
  return columns;
}

void Grid::addColumns(std::vector<std::string>& columns, const std::vector<std::string>& more) {
  const std::set<std::string> known(columns.begin(), columns.end());
  for (const std::string& name : more) {
    if (columns.size() < kMostColumns && !known.contains(name)) columns.push_back(name);
  }
}

Grid::Grid(Buffer& out, InvalidText& invalidText, Style style,
           const std::vector<std::string>& columns, bool flattens, const ValueRules& rules)
    : out_(out),
      invalidText_(invalidText),
      style_(style),
      paths_(rules),
      jsonWriter_(json_, invalidText) {
  for (const std::string& name : columns) {
    if (columns_.try_emplace(name, names_.size()).second) names_.push_back(name);
  }
  if (style == Style::Tabs) {
    for (const std::string& name : names_) tableCells_.emplace_back(name, rules);
  }
  if (flattens) return;
  for (const std::string& name : names_) {
    const size_t key = paths_.add(pointerTo(name));
    try {
      fields_.push_back({key, paths_.add(name)});
    } catch (const Error&) {
      // The name is not a valid path, but it may still be a key.
      fields_.push_back({key, key});
    }
  }
  reader_.emplace(paths_);
}

void Grid::writeHeader() {
  cells_.clear();
  text_.clear();
  for (const std::string& name : names_) {
    const size_t start = text_.size();
    appendText(text_, asBytes(name), 0);
    cells_.push_back({cells_.size(), {0, 0, {start, text_.size()}}});
  }
  writeCells(nullptr);
}

uint64_t Grid::write(Resolver& resolver, Place record, std::vector<Stencil::Mark>* marks) {
  cells_.clear();
  text_.clear();
  const uint64_t end = reader_ ? pick(resolver, record) : flatten(resolver, record);
  writeCells(marks);
  return end;
}

bool Grid::isSettledFor(Batch& batch, Row row) {
  if (!reader_) return true;
  const Batch::Record& record = batch[row];
  reader_->adopt(batch.resolver(), record.offset, batch.layouts(), *record.fit);
  return std::ranges::all_of(fields_, [&](const std::array<size_t, 2>& ways) {
    return reader_->isSettled(ways[0]) &&
           (!reader_->find(ways[0]).places.empty() || reader_->isSettled(ways[1]));
  });
}

void Grid::fill(const Stencil& stencil, Batch& batch, Row row) {
  const auto quick = [&](Cell cell, size_t column) {
    if (style_ == Style::Tabs && cell.type != Cell::Type::Other &&
        cell.withScalar(
            [&](const Scalar& value) { return tableCells_[column].append(out_, value); }))
      return true;
    if (cell.type != Cell::Type::Text)
      return (cell.type == Cell::Type::Null && style_ == Style::Csv) ||
             appendJsonScalar(out_, cell);
    return style_ == Style::Csv && !(escapesFormulas && needsApostrophe(asText(cell.text()))) &&
           appendPlainQuoted(out_, cell.text());
  };
  stencil.fill(out_, batch, row, quick, [&](Place place, size_t column) {
    appendValue(out_, batch.resolver(), place, column);
  });
}

uint64_t Grid::pick(Resolver& resolver, Place record) {
  const uint64_t end = reader_->read(resolver, record);
  for (size_t column = 0; column < fields_.size(); ++column) {
    Found found = reader_->find(fields_[column][0]);
    if (found.places.empty()) found = reader_->find(fields_[column][1]);
    if (!found.places.empty()) {
      withField(*reader_, found, [&](FieldReader& within, Place place) {
        addCell(within.resolver(), place, column);
      });
    } else if (names_[column] == "value" &&
               bare(resolver, resolver.resolve(record)).kind != Kind::Map) {
      addCell(resolver, record, column);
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
    path_.resize(prefix);
    appendKey(path_, entries.key(), resolver, offset);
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
  if (const std::optional<size_t> column = findColumn()) return addCell(resolver, place, *column);
  json_.clear();
  return jsonWriter_.write(resolver, value);
}

uint64_t Grid::addCell(Resolver& resolver, Place place, size_t column) {
  const size_t start = text_.size();
  const uint64_t end = appendValue(text_, resolver, place, column);
  cells_.push_back({column, {place.offset, resolver.depth(), {start, text_.size()}}});
  return end;
}

uint64_t Grid::appendValue(Buffer& out, Resolver& resolver, Place place, size_t column) {
  const Value value = bare(resolver, resolver.resolve(place));
  if (style_ == Style::Tabs && value.kind != Kind::Map &&
      tableCells_[column].append(out, readScalar(resolver, value)))
    return skip(resolver.reader(), place);
  if (value.kind == Kind::Text) {
    const Resolver::Content content = resolver.content(value);
    appendText(out, content.bytes, value.head);
    return content.end;
  }
  json_.clear();
  const uint64_t end = jsonWriter_.write(resolver, value);
  const ByteView json = json_.view();
  // The one string that is left is a time, which needs no escapes.
  if (json[0] == '"') out.append(json.subspan(1, json.size() - 2));
  else if (json[0] == '[' || json[0] == '{') appendText(out, json, value.head);
  else if (json[0] != 'n' || style_ != Style::Csv) out.append(json);
  return end;
}

std::optional<size_t> Grid::findColumn() {
  const size_t likeliest = cells_.empty() ? 0 : cells_.back().column + 1;
  if (likeliest < names_.size() && names_[likeliest] == path_) return likeliest;
  if (const auto known = columns_.find(path_); known != columns_.end()) return known->second;
  omit(path_);
  return {};
}

void Grid::omit(const std::string& path) {
  if (omitted_.size() < kMostOmitted) omitted_.insert(path);
}

void Grid::appendText(Buffer& out, ByteView text, uint64_t offset) {
  const bool valid = style_ == Style::Csv ? appendCsvText(out, text, escapesFormulas)
                                          : appendEscaped(out, text, Escaping::Terminal);
  if (!valid) invalidText_.found(offset);
}

void Grid::writeCells(std::vector<Stencil::Mark>* marks) {
  // As in a path, a key with a dot wins over a nested map, and the first of duplicates wins.
  std::ranges::sort(cells_, {}, [](const Entry& cell) {
    return std::tuple(cell.column, cell.mark.depth, cell.mark.text.begin, cell.mark.text.end);
  });
  const size_t start = out_.size();
  size_t column = 0;
  const auto moveTo = [&](size_t next) {
    std::memset(out_.extend(next - column), style_ == Style::Csv ? ',' : '\t', next - column);
    column = next;
  };
  out_.room(1);
  const Entry* last = nullptr;
  for (const Entry& cell : cells_) {
    if (last != nullptr && last->column == cell.column) {
      if (last->mark.depth != cell.mark.depth) omit(names_[column]);
      continue;
    }
    last = &cell;
    moveTo(cell.column);
    const Span text = cell.mark.text;
    out_.append(text_.view().subspan(text.begin, text.size()));
    if (marks != nullptr)
      marks->push_back({cell.mark.offset,
                        cell.mark.depth,
                        {out_.size() - text.size(), out_.size()},
                        static_cast<uint32_t>(column)});
  }
  if (!names_.empty()) moveTo(names_.size() - 1);
  // Readers of CSV skip an empty line.
  if (style_ == Style::Csv && out_.size() == start) out_.append("\"\"");
  out_.push('\n');
}

}  // namespace cborseek::print
