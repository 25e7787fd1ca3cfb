#pragma once

#include "base/compiler.hpp"
#include "base/error.hpp"
#include "formats/json/number.hpp"

namespace cborseek::json {

enum class Token : uint8_t {
  OpenObject,
  OpenArray,
  String,
  Number,
  True,
  False,
  // Python's `NaN`, `Infinity` or `-Infinity`.
  NonFinite,
  Null,
  CloseObject,
  CloseArray,
  Colon,
  Comma,
  // LF, CRLF or CR. Its position is the start of the next line.
  Newline,
  // The next token needs more input.
  Starved,
  End,
};

constexpr bool startsValue(Token token) { return token <= Token::Null; }
constexpr bool opens(Token token) { return token <= Token::OpenArray; }

// Appends the character of the escape at the start of `text`, which has at least two bytes. Returns
// the escape's length, or 0 if it is bad.
size_t appendEscaped(Buffer& out, std::string_view text);

// A place in the whole input.
struct Position {
  uint64_t offset = 0;
  uint64_t line = 1;
  uint64_t lineStart = 0;

  // In bytes, from 1.
  uint64_t column() const { return offset - lineStart + 1; }
};

// Splits JSON text that arrives in chunks into tokens. Linear, however the chunks fall.
class Lexer {
 public:
  static constexpr size_t kMaxNumberLength = 4096;

  Lexer() { push({}, 0); }

  // Adds input, and lets go of what lies before the offset `keep`, which is at most `offset()`.
  void push(ByteView chunk, uint64_t keep);
  void close() { closed_ = true; }

  // Throws for text that is no token, and then stays before it.
  CBORSEEK_INLINE Token next() {
    for (;;) {
      start_ = at_;
      switch (*at_) {
        case '"': return string();
        case '{': return step(Token::OpenObject);
        case '}': return step(Token::CloseObject);
        case '[': return step(Token::OpenArray);
        case ']': return step(Token::CloseArray);
        case ':': return step(Token::Colon);
        case ',': return step(Token::Comma);
        case ' ': ++at_; break;
        default:
          if (*at_ > ' ' && *at_ < 0x80) return word();
          if (const std::optional<Token> token = space()) return *token;
      }
    }
  }

  // The last token's content, valid until the next call that is not const.
  ByteView text() const { return text_; }
  const Number& number() const { return number_; }
  // Whether the text that was refused starts with a NUL.
  bool atZero() const { return start_ != end_ && *start_ == 0; }

  // Where the last token starts, or the text that was refused or is incomplete.
  Position position() const { return {offsetOf(start_), line_, lineStart_}; }
  // Where the next token will be looked for.
  uint64_t offset() const { return offsetOf(at_); }
  uint64_t received() const { return offsetOf(end_); }
  // The input from `begin`, which is still held, up to `offset()`.
  ByteView since(uint64_t begin) const { return {held_.data() + (begin - origin_), at_}; }

  // The input after `offset()`, as far as it has arrived.
  std::string_view ahead() const { return asText({at_, end_}); }
  bool isClosed() const { return closed_; }
  // Moves over some of that, within the line.
  void pass(size_t bytes) { at_ += bytes; }

  // Whether all that is wrong may be that the input ends too soon.
  bool endsAt(const Error& error) const;

  // Goes back to a token that is still held.
  void rewind(const Position& position);
  // Moves to the end of the line without reading it, and says whether that has arrived. A run of
  // NULs, which a crash leaves, ends a line too. `last` follows the last byte that is not blank.
  bool skipLine(uint8_t& last);
  // Moves over white space, line ends included. Returns the byte after it, if that has arrived.
  std::optional<uint8_t> peek();

 private:
  // Zeros after the input stop every scan, and let it read a word at a time.
  static constexpr size_t kPadding = sizeof(uint64_t);

  Token step(Token token) {
    ++at_;
    return token;
  }
  uint64_t offsetOf(const uint8_t* at) const {
    return origin_ + static_cast<uint64_t>(at - held_.data());
  }

  Token string();
  Token word();
  // Anything but printable ASCII. Returns nothing for white space within a line.
  std::optional<Token> space();
  void unescape();

  Buffer held_;
  uint64_t origin_ = 0;
  const uint8_t* start_ = nullptr;
  const uint8_t* at_ = nullptr;
  const uint8_t* end_ = nullptr;
  bool closed_ = false;

  uint64_t line_ = 1;
  uint64_t lineStart_ = 0;
  // The offset at which an LF would complete a CRLF.
  uint64_t afterReturn_ = UINT64_MAX;
  // How much of an incomplete string is known to hold no end.
  size_t scanned_ = 0;

  ByteView text_;
  Number number_;
  Buffer unescaped_;
};

}  // namespace cborseek::json
