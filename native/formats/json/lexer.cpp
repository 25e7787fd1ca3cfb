#include "formats/json/lexer.hpp"

#include <array>
#include <charconv>
#include <cstdio>

#include "base/error.hpp"
#include "cbor/wire/utf8.hpp"

namespace cborseek::json {
namespace {

constexpr char32_t kByteOrderMark = 0xfeff;
// Starts each value of an RFC 7464 sequence, as `jq --seq` writes them.
constexpr uint8_t kRecordSeparator = 0x1e;
constexpr size_t kShownLength = 24;

constexpr auto kInWord = [] {
  std::array<bool, 256> table{};
  for (const char c : std::string_view("0123456789+-._")) table[static_cast<uint8_t>(c)] = true;
  for (size_t i = 0; i < 26; ++i) table['a' + i] = table['A' + i] = true;
  return table;
}();

constexpr uint64_t everyByte(uint8_t byte) { return 0x0101010101010101U * byte; }

// The first quote, backslash or control character.
const uint8_t* findSpecial(const uint8_t* at) {
  for (;; at += sizeof(uint64_t)) {
    const auto word = load<uint64_t>(at);
    // A byte borrows if it is below what is subtracted. Only the lowest borrow is used.
    const uint64_t borrows = ((word ^ everyByte('"')) - everyByte(1)) |
                             ((word ^ everyByte('\\')) - everyByte(1)) | (word - everyByte(' '));
    if (const uint64_t found = borrows & ~word & utf8::kHighBits)
      return at + std::countr_zero(found) / 8;
  }
}

bool endsLine(uint8_t byte) { return byte == '\n' || byte == '\r'; }
bool isBlank(uint8_t byte) { return byte == ' ' || byte == '\t' || byte == kRecordSeparator; }

std::string describe(char32_t character) {
  if (character > ' ' && character < 0x7f) return {'`', static_cast<char>(character), '`'};
  std::array<char, 16> name{};
  (void)std::snprintf(name.data(), name.size(), "U+%04X", static_cast<unsigned>(character));
  return name.data();
}

[[noreturn]] void failEncoding(uint64_t offset) {
  fail(code::kInvalidUtf8,
       "the text is not UTF-8; if it is Latin-1 or Windows-1252, "
       "`iconv -f WINDOWS-1252 -t UTF-8` converts it",
       offset);
}

[[noreturn]] void failCharacter(char32_t character, uint64_t offset) {
  const char* hint = character == '\''                      ? "; JSON strings take double quotes"
                     : character == '/' || character == '#' ? "; JSON has no comments"
                                                            : "";
  throw Error(code::kBadJson, "unexpected character " + describe(character) + hint, offset);
}

[[noreturn]] void failWord(std::string_view word, uint64_t offset) {
  const std::string shown =
      std::string(word.substr(0, kShownLength)) + (word.size() > kShownLength ? "..." : "");
  throw Error(code::kBadJson, "`" + shown + "` is not a JSON value", offset);
}

// The code unit of a `\uXXXX` at the start of `text`.
std::optional<char32_t> escapedUnit(std::string_view text) {
  if (text.size() < 6 || !text.starts_with("\\u")) return {};
  uint16_t unit = 0;
  const char* digits = &text[2];
  if (std::from_chars(digits, digits + 4, unit, 16).ptr != digits + 4) return {};
  return unit;
}

}  // namespace

size_t appendEscaped(Buffer& out, std::string_view text) {
  if (const size_t letter = std::string_view("\"\\/bfnrt").find(text[1]); letter != text.npos) {
    out.push(static_cast<uint8_t>("\"\\/\b\f\n\r\t"[letter]));
    return 2;
  }
  const std::optional<char32_t> unit = escapedUnit(text);
  if (!unit) return 0;
  if ((*unit & 0xfc00) == 0xd800) {
    const char32_t low = escapedUnit(text.substr(6)).value_or(0);
    if ((low & 0xfc00) == 0xdc00) {
      utf8::append(out, 0x10000 + ((*unit & 0x3ff) << 10 | (low & 0x3ff)));
      return 12;
    }
  }
  utf8::append(out, (*unit & 0xf800) == 0xd800 ? utf8::kReplacement : *unit);
  return 6;
}

void Lexer::push(ByteView chunk, uint64_t keep) {
  const size_t at = offset() - keep;
  if (const size_t dropped = keep - origin_; dropped != 0) {
    std::memmove(held_.data(), held_.data() + dropped, held_.size() - dropped);
    held_.truncate(held_.size() - dropped);
    origin_ = keep;
  }
  held_.append(chunk);
  std::memset(held_.room(kPadding), 0, kPadding);
  start_ = at_ = held_.data() + at;
  end_ = held_.data() + held_.size();
}

bool Lexer::endsAt(const Error& error) const {
  if (!closed_ || error.code != code::kBadJson) return false;
  // A word such as `tru` is refused at its start.
  return error.offset == received() ||
         std::all_of(start_, end_, [](uint8_t byte) { return kInWord[byte]; });
}

void Lexer::rewind(const Position& position) {
  start_ = at_ = held_.data() + (position.offset - origin_);
  line_ = position.line;
  lineStart_ = position.lineStart;
  scanned_ = 0;
}

bool Lexer::skipLine(uint8_t& last) {
  for (; at_ != end_ && !endsLine(*at_) && (last != 0 || *at_ == 0); ++at_)
    if (!isBlank(*at_)) last = *at_;
  return at_ != end_ || closed_;
}

std::optional<uint8_t> Lexer::peek() {
  while (isBlank(*at_) || endsLine(*at_)) space();
  start_ = at_;
  if (at_ == end_) return {};
  return *at_;
}

Token Lexer::string() {
  const uint8_t* const begin = at_ + 1;
  bool escaped = scanned_ != 0;
  const uint8_t* at = findSpecial(begin + std::exchange(scanned_, 0));
  while (*at != '"') {
    if (at + (*at == '\\' ? 1 : 0) == end_) {
      if (closed_) fail(code::kBadJson, "the input ends inside a string", received());
      scanned_ = static_cast<size_t>(at - begin);
      return Token::Starved;
    }
    if (endsLine(*at)) fail(code::kBadJson, "the line ends inside a string", offsetOf(at));
    if (*at != '\\') {
      throw Error(code::kBadJson, describe(*at) + " must be escaped in a string", offsetOf(at));
    }
    escaped = true;
    at = findSpecial(at + (at[1] < ' ' ? 1 : 2));
  }

  text_ = {begin, at};
  if (!utf8::isValid(text_)) failEncoding(offsetOf(begin) + utf8::validLength(text_));
  if (escaped) unescape();
  at_ = at + 1;
  return Token::String;
}

void Lexer::unescape() {
  unescaped_.clear();
  std::string_view rest = asText(text_);
  for (size_t escape = rest.find('\\'); escape != rest.npos; escape = rest.find('\\')) {
    unescaped_.append(rest.substr(0, escape));
    rest.remove_prefix(escape);
    const size_t length = appendEscaped(unescaped_, rest);
    if (length == 0) {
      fail(code::kBadJson, "this backslash starts no JSON escape; `\\\\` is a backslash",
           offsetOf(asBytes(rest).data()));
    }
    rest.remove_prefix(length);
  }
  unescaped_.append(rest);
  text_ = unescaped_.view();
}

Token Lexer::word() {
  const uint8_t* at = at_;
  while (kInWord[*at]) ++at;
  const std::string_view word = asText({at_, at});
  if (word.empty()) failCharacter(*at, offset());
  if (word.size() > kMaxNumberLength) {
    if (!parseNumber(word.substr(0, 2), number_)) failWord(word, offset());
    throw Error(code::kLimit,
                "a number is longer than " + std::to_string(kMaxNumberLength) + " characters",
                offset());
  }
  if (at == end_ && !closed_) return Token::Starved;

  Token token = Token::End;
  if (parseNumber(word, number_)) token = Token::Number;
  else if (word == "true") token = Token::True;
  else if (word == "false") token = Token::False;
  else if (word == "null") token = Token::Null;
  else if (word == "NaN" || word == "Infinity" || word == "-Infinity") token = Token::NonFinite;
  else failWord(word, offset());
  text_ = {at_, at};
  at_ = at;
  return token;
}

std::optional<Token> Lexer::space() {
  if (at_ == end_) return closed_ ? Token::End : Token::Starved;
  if (isBlank(*at_)) {
    ++at_;
    return {};
  }
  if (endsLine(*at_)) {
    const bool counted = *at_ == '\n' && offset() == afterReturn_;
    if (*at_++ == '\r') afterReturn_ = offset();
    lineStart_ = offset();
    if (counted) return {};
    start_ = at_;
    ++line_;
    return Token::Newline;
  }

  const utf8::Character character = utf8::decode({at_, end_});
  if (!character.valid) {
    if (at_ + character.size == end_ && !closed_) return Token::Starved;
    failEncoding(offset());
  }
  // Concatenated files each start with a byte order mark.
  if (character.value != kByteOrderMark) failCharacter(character.value, offset());
  if (offset() == lineStart_) lineStart_ += character.size;
  at_ += character.size;
  return {};
}

}  // namespace cborseek::json
