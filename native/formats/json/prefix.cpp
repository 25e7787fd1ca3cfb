#include "formats/json/prefix.hpp"

#include "cbor/value/time_text.hpp"
#include "cbor/wire/head.hpp"
#include "formats/json/encoding.hpp"

namespace cborseek::json {
namespace {

constexpr std::string_view kInName =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-/@";

bool take(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

std::string_view takeAll(std::string_view& text, std::string_view allowed) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(allowed));
  text.remove_prefix(taken.size());
  return taken;
}

void passColours(std::string_view& text) {
  for (std::string_view rest = text; take(rest, "\x1b["); text = rest) {
    takeAll(rest, "0123456789;");
    if (!take(rest, "m")) return;
  }
}

// Empty if there is none, and `text` then stays as it is.
std::string_view takeName(std::string_view& text, bool& isUnmistakable) {
  std::string_view rest = text;
  passColours(rest);
  const bool isBracketed = take(rest, "[");
  const std::string_view name = takeAll(rest, kInName);
  const size_t spaces = isBracketed ? 0 : takeAll(rest, " ").size();
  const bool closes = isBracketed ? name.starts_with("pod/") && take(rest, "]")
                                  : !name.empty() && spaces != 0 && take(rest, "|");
  if (!closes) return {};
  passColours(rest);
  take(rest, " ");
  passColours(rest);
  // Compose pads even the longest name.
  isUnmistakable = isBracketed || spaces > 1;
  text = rest;
  return name;
}

std::string_view takeTime(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  if (word.size() == text.size() || !TimeText::readRfc3339(word)) return {};
  text.remove_prefix(word.size() + 1);
  return word;
}

}  // namespace

std::optional<Prefix> Prefix::read(std::string_view text) {
  text = text.substr(0, kReach);
  std::string_view rest = text;
  take(rest, kByteOrderMarkBytes);
  Prefix prefix;
  const std::string_view name = takeName(rest, prefix.isUnmistakable);
  const std::string_view time = takeTime(rest);
  if (name.empty() && time.empty()) return {};

  appendHead(prefix.fields, Kind::Map, name.empty() || time.empty() ? 1 : 2);
  for (const auto& [key, value] : {std::pair("prefix", name), std::pair("time", time)}) {
    if (value.empty()) continue;
    appendText(prefix.fields, key);
    appendText(prefix.fields, value);
  }
  prefix.size = text.size() - rest.size();
  return prefix;
}

}  // namespace cborseek::json
