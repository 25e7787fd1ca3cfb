#include "formats/lines/logfmt.hpp"

#include <algorithm>

#include "cbor/value/roles.hpp"
#include "formats/json/lexer.hpp"

namespace cborseek::lines {
namespace {

bool isBlank(char character) { return character == ' ' || character == '\t'; }

template <class Ends>
std::string_view takeUntil(std::string_view& text, Ends ends) {
  const std::string_view taken(text.begin(), std::ranges::find_if(text, ends));
  text.remove_prefix(taken.size());
  return taken;
}

}  // namespace

bool Logfmt::read(std::string_view line, Buffer& out) {
  builder_.discard();
  builder_.open(Kind::Map);
  if (!readPairs(line)) return false;
  builder_.close();
  builder_.moveTo(out);
  return true;
}

bool Logfmt::readPairs(std::string_view rest) {
  bool isFirst = true;
  do {
    // Go's slog quotes a key that has a space.
    const std::string_view key =
        rest.starts_with('"') && !isFirst
            ? takeValue(rest)
            : takeUntil(rest, [](char c) { return isBlank(c) || c == '=' || c == '"'; });
    if (key.empty()) return false;
    builder_.key(asBytes(key));
    if (rest.starts_with('=')) {
      const bool isTime = roleNameOf(Role::Time, key) != nullptr;
      rest.remove_prefix(1);
      const std::string_view value = takeValue(rest);
      const std::optional<Instant> time = isTime ? calendar_->completed(value) : std::nullopt;
      if (time) appendInstant(builder_.scalar(), *time);
      else appendText(builder_.scalar(), value);
    } else if (isFirst) {
      return false;
    } else {
      appendHead(builder_.scalar(), Kind::Simple, simple::kTrue);
    }
    isFirst = false;
    const size_t blanks = takeUntil(rest, [](char c) { return !isBlank(c); }).size();
    if (blanks == 0 && !rest.empty()) return false;
  } while (!rest.empty());
  return true;
}

// A quote that is not closed, as in a line that was cut, takes the rest. An escape that JSON lacks,
// as in a Windows path, stays as it is.
std::string_view Logfmt::takeValue(std::string_view& rest) {
  if (!rest.starts_with('"')) return takeUntil(rest, isBlank);
  rest.remove_prefix(1);
  unescaped_.clear();
  for (;;) {
    unescaped_.append(takeUntil(rest, [](char c) { return c == '"' || c == '\\'; }));
    if (!rest.starts_with('\\')) break;
    const size_t escape = rest.size() > 1 ? json::appendEscaped(unescaped_, rest) : 0;
    if (escape == 0) unescaped_.push('\\');
    rest.remove_prefix(std::max<size_t>(escape, 1));
  }
  if (!rest.empty()) rest.remove_prefix(1);
  return asText(unescaped_.view());
}

}  // namespace cborseek::lines
