#include "formats/lines/pattern_format.hpp"

#include <re2/re2.h>

#include <charconv>

#include "cbor/value/roles.hpp"
#include "cbor/wire/utf8.hpp"

namespace cborseek::lines {
namespace {

// RFC 5424 numbers these, and the names are those of syslog.conf.
constexpr auto kFacilities = std::to_array<std::string_view>(
    {"kern",   "user",   "mail",     "daemon", "auth",   "syslog", "lpr",    "news",
     "uucp",   "cron",   "authpriv", "ftp",    "ntp",    "audit",  "alert",  "clock",
     "local0", "local1", "local2",   "local3", "local4", "local5", "local6", "local7"});
constexpr auto kSeverities = std::to_array<std::string_view>(
    {"emerg", "alert", "crit", "err", "warning", "notice", "info", "debug"});

std::optional<uint64_t> countIn(std::string_view text) {
  uint64_t count = 0;
  const char* end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, count);
  return text.empty() || (stop == end && error == std::errc()) ? std::optional(count)
                                                               : std::nullopt;
}

}  // namespace

Patterns::Patterns(const std::vector<std::string>& sources,
                   std::map<std::string, FieldType> groupTypes)
    : types(std::move(groupTypes)) {
  for (const std::string& source : sources) {
    const RE2& program = *programs.emplace_back(std::make_unique<RE2>(source, RE2::Quiet));
    if (!program.ok())
      throw Error(code::kInvalidArgument, "RE2 cannot read the pattern: " + program.error());
    if (program.NamedCapturingGroups().empty()) {
      throw Error(code::kInvalidArgument,
                  R"(the pattern has no named group, such as (?<level>\w+), to make a field of)");
    }
    if (program.NamedCapturingGroups().size() != program.CapturingGroupNames().size())
      throw Error(code::kInvalidArgument, "two groups of the pattern have the same name");
  }
}

Patterns::~Patterns() = default;

PatternFormat::PatternFormat(std::shared_ptr<const Patterns> patterns,
                             std::shared_ptr<const Calendar> calendar)
    : patterns_(std::move(patterns)), calendar_(std::move(calendar)) {
  for (const std::unique_ptr<const RE2>& program : patterns_->programs) {
    Matcher matcher{program.get(), Backtracker(*program)};
    matcher.groups.resize(static_cast<size_t>(program->NumberOfCapturingGroups()) + 1);
    for (const auto& [group, name] : program->CapturingGroupNames()) {
      const auto type = patterns_->types.find(name);
      Buffer key;
      appendText(key, name);
      matcher.fields.push_back({static_cast<size_t>(group), std::move(key),
                                type != patterns_->types.end() ? type->second : FieldType::Text,
                                roleNameOf(Role::Time, name) != nullptr});
    }
    matchers_.push_back(std::move(matcher));
  }
}

bool PatternFormat::Matcher::match(std::string_view line, bool isAscii) {
  if (const auto matches = isAscii ? shortcut.match(line, groups) : std::nullopt) return *matches;
  std::vector<re2::StringPiece> pieces(groups.size());
  if (!program->Match(line, 0, line.size(), RE2::UNANCHORED, pieces.data(),
                      static_cast<int>(pieces.size())))
    return false;
  for (size_t group = 0; group < groups.size(); ++group)
    groups[group] = {pieces[group].data(), pieces[group].size()};
  return true;
}

bool PatternFormat::read(std::string_view line, Buffer& out) {
  const bool isAscii = utf8::isAscii(asBytes(line));
  for (Matcher& matcher : matchers_) {
    if (!matcher.match(line, isAscii)) continue;
    members_.clear();
    size_t count = 0;
    for (const Field& field : matcher.fields) {
      const std::string_view text = matcher.groups[field.group];
      // `\C` can end a group inside a character.
      if (!isAscii && !utf8::isValid(asBytes(text))) return false;
      if (text.data() != nullptr) count += append(field, text);
    }
    appendHead(out, Kind::Map, count);
    out.append(members_.view());
    return true;
  }
  return false;
}

size_t PatternFormat::append(const Field& field, std::string_view text) {
  const bool isNumeric = field.type == FieldType::Count || field.type == FieldType::Priority;
  const std::optional<uint64_t> count = isNumeric ? countIn(text) : std::nullopt;
  if (field.type == FieldType::Priority && count &&
      *count < kFacilities.size() * kSeverities.size()) {
    appendText(members_, "level");
    appendText(members_, kSeverities.at(*count % kSeverities.size()));
    appendText(members_, "facility");
    appendText(members_, kFacilities.at(*count / kSeverities.size()));
    return 2;
  }

  std::optional<Instant> time = field.isTime ? calendar_->completed(text) : std::nullopt;
  if (field.type == FieldType::Time) {
    const std::optional<TimeText> spelled = TimeText::read(text);
    if (spelled && spelled->anchor == TimeText::Anchor::Zoned) time = spelled->instant;
  }
  members_.append(field.key.view());
  if (count) appendHead(members_, Kind::Unsigned, *count);
  else if (time) appendInstant(members_, *time);
  else appendText(members_, text);
  return 1;
}

}  // namespace cborseek::lines
