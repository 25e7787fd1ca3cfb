#include "cbor/value/levels.hpp"

#include "cbor/value/value_rules.hpp"

namespace cborseek {
namespace {

constexpr std::array<std::array<char, 40>, kLevels> kPaddedNames{
    {{"trace"}, {"debug"}, {"info"}, {"warn"}, {"error"}, {"fatal"}}};

// The commonest come first.
constexpr auto kAliases = std::to_array<std::pair<std::string_view, Level>>({
    {"info", Level::Info},          {"debug", Level::Debug},      {"warn", Level::Warn},
    {"error", Level::Error},        {"warning", Level::Warn},     {"trace", Level::Trace},
    {"fatal", Level::Fatal},        {"information", Level::Info}, {"notice", Level::Info},
    {"informational", Level::Info}, {"inf", Level::Info},         {"dbg", Level::Debug},
    {"http", Level::Debug},         {"fine", Level::Debug},       {"config", Level::Debug},
    {"verbose", Level::Trace},      {"silly", Level::Trace},      {"finer", Level::Trace},
    {"finest", Level::Trace},       {"trc", Level::Trace},        {"vrb", Level::Trace},
    {"wrn", Level::Warn},           {"err", Level::Error},        {"severe", Level::Error},
    {"critical", Level::Fatal},     {"crit", Level::Fatal},       {"alert", Level::Fatal},
    {"emerg", Level::Fatal},        {"emergency", Level::Fatal},  {"panic", Level::Fatal},
    {"dpanic", Level::Fatal},       {"ftl", Level::Fatal},
});

// Takes the spaces and the colour codes from the front of `text`.
void skipDecoration(std::string_view& text) {
  while (text.starts_with(' ') || text.starts_with("\x1b[")) {
    const size_t last = text[0] == ' ' ? 0 : text.find_first_not_of("0123456789;", 2);
    if (last != 0 && (last == text.npos || text[last] != 'm')) return;
    text.remove_prefix(last + 1);
  }
}

// `starts` has the least number of each level, and then the first that is past the scale.
std::optional<Level> levelAmong(double number, const std::array<double, kLevels + 1>& starts) {
  const auto passed = std::ranges::upper_bound(starts, number) - starts.begin();
  if (passed == 0 || passed == std::ssize(starts)) return {};
  return static_cast<Level>(passed - 1);
}

std::optional<Level> levelNumbered(double number, Scale scale) {
  constexpr std::array kSyslog{Level::Fatal, Level::Fatal, Level::Fatal, Level::Error,
                               Level::Warn,  Level::Info,  Level::Info,  Level::Debug};
  const bool takesSyslog = scale == Scale::Syslog || scale == Scale::Gelf || scale == Scale::Google;
  if (takesSyslog && number >= 0 && number < kSyslog.size())
    return kSyslog.at(static_cast<size_t>(number));
  switch (scale) {
    case Scale::Gelf:
    case Scale::Pino: return levelAmong(number, {10, 20, 30, 40, 50, 60, 100});
    case Scale::Python: return levelAmong(number, {1, 10, 20, 30, 40, 50, 100});
    case Scale::OpenTelemetry: return levelAmong(number, {1, 5, 9, 13, 17, 21, 25});
    case Scale::Google: return levelAmong(number, {100, 100, 200, 400, 500, 600, 801});
    case Scale::Syslog:
    case Scale::MongoDb:
    case Scale::ImpliedInfo: break;
  }
  return {};
}

std::optional<Level> levelLettered(std::string_view text) {
  const bool isDebug = text.size() == 2 && text[0] == 'D' && text[1] >= '1' && text[1] <= '5';
  const size_t rank =
      text.size() == 1 || isDebug ? std::string_view("DIWEF").find(text[0]) : text.npos;
  return rank != text.npos ? std::optional(static_cast<Level>(rank + 1)) : std::nullopt;
}

}  // namespace

std::string_view nameOf(Level level) { return kPaddedNames.at(static_cast<size_t>(level)).data(); }

std::optional<Level> levelNamed(std::string_view text) {
  skipDecoration(text);
  const auto isAlphabetic = [](char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; };
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, isAlphabetic));
  text.remove_prefix(word.size());
  if (text.size() > 1 && (text[0] == '+' || text[0] == '-')) text.remove_prefix(1);
  text.remove_prefix(std::min(text.find_first_not_of("0123456789"), text.size()));
  skipDecoration(text);
  if (!text.empty()) return {};
  for (const auto& [name, level] : kAliases) {
    if (sameInAnyCase(word, name)) return level;
  }
  return {};
}

std::optional<Level> levelOf(const Scalar& value, Scale scale) {
  if (scale == Scale::ImpliedInfo) return Level::Info;
  std::optional<double> number = value.plainNumber();
  if (value.type == Scalar::Type::Text) {
    const std::string_view text = asText(value.bytes);
    if (scale == Scale::MongoDb && text.size() <= 2) return levelLettered(text);
    if (const std::optional<Level> named = levelNamed(text)) return named;
    number = numberSpelledBy(text).value_or(Scalar()).plainNumber();
  }
  return number ? levelNumbered(*number, scale) : std::nullopt;
}

}  // namespace cborseek
