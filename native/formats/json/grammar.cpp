#include "formats/json/grammar.hpp"

#include "base/error.hpp"

namespace cborseek::json {

const char* describe(Token token) {
  switch (token) {
    case Token::OpenObject: return "an object";
    case Token::OpenArray: return "an array";
    case Token::String: return "a string";
    case Token::Number:
    case Token::NonFinite: return "a number";
    case Token::True: return "`true`";
    case Token::False: return "`false`";
    case Token::Null: return "`null`";
    case Token::CloseObject: return "`}`";
    case Token::CloseArray: return "`]`";
    case Token::Colon: return "`:`";
    case Token::Comma: return "`,`";
    default: return "the end of the input";
  }
}

void Grammar::refuse(Token token, const Lexer& lexer) const {
  const char* wanted = "a value";
  switch (expected_) {
    case Expected::Value: break;
    case Expected::FirstElement: wanted = "a value or `]`"; break;
    case Expected::Element: wanted = "a value after the comma"; break;
    case Expected::AfterElement: wanted = "`,` or `]`"; break;
    case Expected::FirstKey: wanted = "a quoted key or `}`"; break;
    case Expected::Key: wanted = "a quoted key after the comma"; break;
    case Expected::Colon: wanted = "`:`"; break;
    case Expected::AfterMember: wanted = "`,` or `}`"; break;
  }
  const char* hint = token == Token::Comma && open_.empty()
                         ? "; records take no commas between them, unless all are inside `[` `]`"
                         : "";
  throw Error(code::kBadJson,
              std::string("expected ") + wanted + ", found " + describe(token) + hint,
              lexer.position().offset);
}

}  // namespace cborseek::json
