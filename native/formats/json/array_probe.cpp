#include "formats/json/array_probe.hpp"

#include "base/error.hpp"

namespace cborseek::json {

std::optional<bool> ArrayProbe::run(Lexer& lexer, bool soundOnly) {
  std::optional<bool> answer;
  try {
    answer = scan(lexer);
  } catch (const Error& error) {
    // Parsing will meet the fault again. `[INFO] ready` is a bad line, not a bad array.
    if (!start_) return false;
    const bool cut = lexer.endsAt(error);
    answer = !soundOnly && grammar_.depth() != 0 &&
             (cut || (continues_ && lexer.position().line != start_->line));
  }
  if (!answer) return {};
  return settle(lexer) && *answer;
}

bool ArrayProbe::settle(Lexer& lexer) const {
  if (start_) lexer.rewind(*start_);
  return start_ && (spreads_ || !spreadOnly_);
}

std::optional<bool> ArrayProbe::scan(Lexer& lexer) {
  for (;;) {
    const Token token = lexer.next();
    const uint64_t reached = token == Token::Starved ? lexer.received() : lexer.offset();
    if (start_ && reached - start_->offset > kLookahead) return true;
    if (token == Token::Starved) {
      // An unfinished token that is longer than a byte order mark starts no array.
      if (!start_ && lexer.received() - lexer.offset() > 2) return false;
      return {};
    }
    if (token == Token::Newline) continue;

    if (!start_) {
      start_ = lexer.position();
      if (token != Token::OpenArray) return false;
    } else if (grammar_.depth() == 0) {
      return token == Token::End;
    }
    grammar_.accept(token, lexer);
    if (lexer.position().line == start_->line) continues_ = opens(token) || token == Token::Comma;
    else spreads_ = true;
  }
}

}  // namespace cborseek::json
