#include "formats/print/pretty.hpp"

#include "cbor/resolve/children.hpp"
#include "cbor/value/printed.hpp"

namespace cborseek::print {
namespace {

// Indexed by the level's rank.
constexpr std::array<std::string_view, kLevels> kLevelColours{"2", "34", "32", "33", "31", "1;35"};
constexpr std::string_view kUnrankedColour = "36";
constexpr size_t kLevelWidth = 5;
constexpr std::string_view kDim = "2";
constexpr std::string_view kPlain = "0";

FieldSet allRoles(const ValueRules& rules) {
  FieldSet fields(rules);
  for (const Role role : {Role::Time, Role::Level, Role::Message}) fields.add(pathOf(role));
  return fields;
}

// A query's rows with their positions or sources have the record last.
std::optional<Place> labelledRecord(Resolver& resolver, Place row) {
  const Value map = resolver.resolve(row);
  if (map.kind != Kind::Map) return {};
  for (Children entries(resolver, map); entries.next(); entries.skipValue()) {
    const Key key = entries.key();
    const std::string_view name = key.isNamed() ? key.name() : "";
    if (name == "record" && entries.position() != 0) return entries.value();
    if (name != "source" && name != "position" && name != "match") break;
  }
  return {};
}

// In upper case, if it is a word.
std::string shownLevel(std::string_view text) {
  std::string name;
  for (const char letter : text) {
    if ((letter | ' ') < 'a' || (letter | ' ') > 'z') return {};
    name += static_cast<char>(letter & ~' ');
  }
  return name;
}

// Whether it can stand with no quotes, and not be taken for a number or for more than one field.
bool isBare(std::string_view text) {
  const auto isPlain = [](char c) {
    return static_cast<uint8_t>(c) > ' ' && c != '"' && c != '=' && c != '\\';
  };
  return std::ranges::all_of(text, isPlain) &&
         text.find_first_not_of("0123456789.-") != std::string_view::npos;
}

}  // namespace

PrettyWriter::PrettyWriter(Buffer& out, InvalidText& invalidText, bool colours,
                           const Pattern* highlight, const ValueRules& rules)
    : out_(out),
      invalidText_(invalidText),
      colours_(colours),
      highlight_(highlight),
      roles_(allRoles(rules)),
      json_(fields_, invalidText) {
  json_.highlight = highlight;
}

uint64_t PrettyWriter::write(Resolver& resolver, Place record) {
  const std::optional<Place> within = labelledRecord(resolver, record);
  labelled_ = within ? std::optional(within->offset) : std::nullopt;
  reader_.look(resolver, within.value_or(record));
  writeLine(resolver, record);
  return skip(resolver.reader(), record);
}

void PrettyWriter::write(Batch& batch, Row row) {
  Resolver& resolver = batch.resolver();
  const Place record = batch.enter(row);
  if (labelledRecord(resolver, record)) {
    write(resolver, record);
    return;
  }
  labelled_.reset();
  reader_.adopt(resolver, record.offset, batch.layouts(), *batch[row].fit);
  writeLine(resolver, record);
}

void PrettyWriter::writeLine(Resolver& resolver, Place record) {
  for (Buffer* part : {&time_, &level_, &message_, &fields_, &lines_}) part->clear();
  leads_.clear();
  path_.clear();
  leadWithTime(resolver);
  leadWithLevel(resolver);
  leadWithMessage(resolver);
  const Value value = resolver.resolve(record);
  if (value.kind == Kind::Map) {
    members(resolver, value);
  } else {
    fields_.push(' ');
    json_.write(resolver, value);
  }

  const size_t start = out_.size();
  // At the margin, a message could pass for a time and a level, or for a further line.
  if (!message_.empty() && time_.empty() && level_.empty()) out_.push('-');
  for (const ByteView part : {time_.view(), level_.view(), message_.view(), fields_.view()})
    out_.append(out_.size() == start && !part.empty() ? part.subspan(1) : part);
  if (out_.size() == start) out_.append("{}");
  out_.append(lines_.view());
}

void PrettyWriter::members(Resolver& resolver, const Value& map) {
  const Resolver::Level level(resolver, map.head);
  const size_t outer = path_.size();
  const bool isTop = outer == 0;
  for (Children entries(resolver, map); entries.next(); entries.skipValue()) {
    const Key key = entries.key();
    if (std::ranges::count(leads_, entries.value().offset) != 0) continue;
    path_.resize(outer);
    if (!isTop) path_ += '.';
    if (key.isNamed()) {
      path_ += key.name();
    } else {
      Buffer name;
      KeyResolver within(resolver, key);
      JsonWriter(name, invalidText_).write(*within, within->resolve({}));
      path_ += asText(name.view());
    }
    resolver.expand(outer, entries.offset());
    const Value value = resolver.open(resolver.resolve(entries.value()));
    const bool hasMembers = value.kind == Kind::Map && (value.indefinite || value.argument != 0);
    if (hasMembers && labelled_ == entries.value().offset) path_.clear();
    if (hasMembers) members(resolver, value);
    else field(resolver, value);
  }
  path_.resize(outer);
}

void PrettyWriter::leadWithTime(Resolver& resolver) {
  const Found found = reader_.find(static_cast<size_t>(Role::Time));
  if (found.places.empty()) return;
  const TimeRules& times = roles_.rules().times;
  Instant time = found.meaning->instant;
  // A small number may be a duration or a counter.
  const Kind stored = resolver.resolve(found.places[0]).kind;
  if (TimeRules::isEarly(time) && !times.unit() &&
      (stored <= Kind::Negative || stored == Kind::Float))
    return;
  time.nanos -= time.nanos % 1'000'000;
  time_.push(' ');
  style(time_, kDim);
  if (!appendInstantText(time_, time, times.offsetAt(time))) return time_.clear();
  style(time_, kPlain);
  leads_.push_back(found.places[0].offset);
}

void PrettyWriter::leadWithLevel(Resolver& resolver) {
  constexpr auto kField = static_cast<size_t>(Role::Level);
  const Found found = reader_.find(kField);
  const std::string_view ranked = found.places.empty() ? "" : asText(found.meaning->bytes);
  const std::optional<Place> place =
      ranked.empty() ? reader_.findUnreadable(kField) : found.places[0];
  if (!place) return;
  const Scalar stored = readScalar(resolver, resolver.resolve(*place));
  std::string name = stored.type == Scalar::Type::Text ? shownLevel(asText(stored.bytes)) : "";
  if (name.size() < 2 && !ranked.empty()) name = shownLevel(ranked);
  if (name.empty()) return;
  // A number between two of pino's says more than the name, and so is shown too.
  const double number = stored.plainNumber().value_or(0);
  if (number < 10 || std::fmod(number, 10) == 0) leads_.push_back(place->offset);

  const std::optional<Level> level = levelNamed(ranked);
  name.resize(std::max(name.size(), kLevelWidth), ' ');
  level_.push(' ');
  style(level_, level ? kLevelColours.at(static_cast<size_t>(*level)) : kUnrankedColour);
  level_.append(name);
  style(level_, kPlain);
}

void PrettyWriter::leadWithMessage(Resolver& resolver) {
  const Found found = reader_.find(static_cast<size_t>(Role::Message));
  if (found.places.empty()) return;
  leads_.push_back(found.places[0].offset);
  const Value value = resolver.resolve(found.places[0]);
  const std::string_view whole = asText(resolver.content(value).bytes);
  const size_t end = std::min(whole.find('\n'), whole.size());
  if (end != 0) message_.push(' ');
  text(message_, whole.substr(0, end), value.head);
  if (end < whole.size()) addLines(whole.substr(end + 1), value.head);
}

void PrettyWriter::field(Resolver& resolver, const Value& value) {
  const std::string_view content =
      value.kind == Kind::Text ? asText(resolver.content(value).bytes) : "";
  const bool isStack = content.find('\n') != std::string_view::npos;
  Buffer& to = isStack ? lines_ : fields_;
  to.append(isStack ? "\n    " : " ");
  style(to, kDim);
  if (!(isBare(path_) ? appendEscaped(to, asBytes(path_), Escaping::Terminal)
                      : appendQuoted(to, asBytes(path_))))
    invalidText_.found(value.head);
  to.push(isStack ? ':' : '=');
  style(to, kPlain);
  if (isStack) addLines(content, value.head);
  else if (isBare(content)) text(to, content, value.head);
  else json_.write(resolver, value);
}

void PrettyWriter::addLines(std::string_view lines, uint64_t offset) {
  while (!lines.empty()) {
    std::string_view line = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(std::min(line.size() + 1, lines.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines_.append("\n    | ");
    for (; line.starts_with('\t'); line.remove_prefix(1)) lines_.append("    ");
    text(lines_, line, offset);
  }
}

void PrettyWriter::text(Buffer& to, std::string_view text, uint64_t offset) {
  if (!appendHighlighted(to, asBytes(text), Escaping::Terminal, highlight_))
    invalidText_.found(offset);
}

void PrettyWriter::style(Buffer& to, std::string_view code) const {
  if (!colours_) return;
  to.append("\x1b[");
  to.append(code);
  to.push('m');
}

}  // namespace cborseek::print
