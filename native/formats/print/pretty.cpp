#include "formats/print/pretty.hpp"

#include "cbor/resolve/children.hpp"
#include "formats/print/numbers.hpp"

namespace cborseek::print {
namespace {

struct Level {
  std::string_view name;
  std::string_view colour;
};

// As pino and bunyan number them, from 10 to 60.
constexpr std::array<Level, 6> kLevels{{{"TRACE", "2"},
                                        {"DEBUG", "34"},
                                        {"INFO", "32"},
                                        {"WARN", "33"},
                                        {"ERROR", "31"},
                                        {"FATAL", "1;35"}}};
constexpr size_t kLevelWidth = 5;
constexpr std::string_view kDim = "2";
constexpr std::string_view kPlain = "0";

bool isOneOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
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

uint64_t PrettyWriter::write(Resolver& resolver, Place record) {
  for (Buffer* part : {&time_, &level_, &fields_, &lines_}) part->clear();
  message_.reset();
  path_.clear();
  const Value value = resolver.resolve(record);
  if (value.kind == Kind::Map) {
    members(resolver, value);
  } else {
    fields_.push(' ');
    json_.write(resolver, value);
  }

  const size_t start = out_.size();
  const Buffer message = message_.value_or(Buffer());
  // At the margin, a message could pass for a time and a level, or for a further line.
  if (!message.empty() && time_.empty() && level_.empty()) out_.push('-');
  for (const ByteView part : {time_.view(), level_.view(), message.view(), fields_.view()})
    out_.append(out_.size() == start && !part.empty() ? part.subspan(1) : part);
  if (out_.size() == start) out_.append("{}");
  out_.append(lines_.view());
  return skip(resolver.reader(), record);
}

void PrettyWriter::members(Resolver& resolver, const Value& map) {
  const Resolver::Level level(resolver, map.head);
  const size_t outer = path_.size();
  const bool isTop = outer == 0;
  // A query's rows with their positions or sources have the record last.
  bool wraps = isTop;
  for (Children entries(resolver, map); entries.next(); entries.skipValue()) {
    const Key key = entries.key();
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
    if (wraps && hasMembers && entries.position() != 0 && path_ == "record") path_.clear();
    wraps = wraps && isOneOf(path_, {"source", "position", "match"});
    if (isTop && takesLead(resolver, value)) continue;
    if (hasMembers) members(resolver, value);
    else field(resolver, value);
  }
  path_.resize(outer);
}

bool PrettyWriter::takesLead(Resolver& resolver, const Value& value) {
  if (time_.empty() && isOneOf(path_, {"ts", "time", "timestamp", "@timestamp"})) {
    const Scalar stored = readScalar(resolver, value);
    const bool counts =
        stored.type == Scalar::Type::Number && TimeRules::likelyUnitOf(stored.toDouble());
    const std::optional<Instant> time =
        counts ? times_.instantOf(stored) : times_.spelledInstantOf(stored);
    if (!time) return false;
    const uint32_t millis = time->nanos / 1'000'000;
    const Value seconds{
        {Kind::Float, 9, false,
         std::bit_cast<uint64_t>(static_cast<double>(time->seconds) + millis / 1e3)}};
    time_.push(' ');
    style(time_, kDim);
    if (appendTime(time_, seconds)) style(time_, kPlain);
    else time_.clear();
    return !time_.empty();
  }
  if (level_.empty() && isOneOf(path_, {"level", "severity"}))
    return takesLevel(readScalar(resolver, value));
  if (message_ || value.kind != Kind::Text || !isOneOf(path_, {"msg", "message", "text"}))
    return false;

  const std::string_view whole = asText(resolver.content(value).bytes);
  const size_t end = std::min(whole.find('\n'), whole.size());
  Buffer& message = message_.emplace();
  if (end != 0) message.push(' ');
  text(message, whole.substr(0, end), value.head);
  if (end < whole.size()) addLines(whole.substr(end + 1), value.head);
  return true;
}

bool PrettyWriter::takesLevel(const Scalar& value) {
  std::string name;
  if (value.type == Scalar::Type::Text) {
    for (const uint8_t byte : value.bytes) {
      if ((byte | 0x20) < 'a' || (byte | 0x20) > 'z') return false;
      name += static_cast<char>(byte & ~0x20);
    }
  }
  for (size_t k = 0; k < kLevels.size(); ++k) {
    if (value.plainNumber() == static_cast<double>(10 * (k + 1))) name = kLevels.at(k).name;
  }
  if (name.empty()) return false;
  const auto known =
      std::ranges::find_if(kLevels, [&](const Level& one) { return name.starts_with(one.name); });
  name.resize(std::max(name.size(), kLevelWidth), ' ');
  level_.push(' ');
  style(level_, known != kLevels.end() ? known->colour : "36");
  level_.append(name);
  style(level_, kPlain);
  return true;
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
