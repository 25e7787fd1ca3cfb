#pragma once

#include <vector>

#include "formats/json/lexer.hpp"

namespace cborseek::json {

// What a token means where it stands.
enum class Role : uint8_t { Punctuation, Key, Scalar, Open, Close };

// Checks the order of tokens, one at a time, so that parsing can pause anywhere and never recurses.
class Grammar {
 public:
  // The number of containers that are open.
  size_t depth() const { return open_.size(); }

  void reset() {
    open_.clear();
    expected_ = Expected::Value;
  }

  // Closes all but the outer `depth` containers, of which the last is an array.
  void resumeArray(size_t depth) {
    open_.resize(depth);
    expected_ = Expected::Element;
  }

  // Throws `ERR_BAD_JSON` at the lexer's position if `token` cannot come next.
  CBORSEEK_INLINE Role accept(Token token, const Lexer& lexer) {
    switch (expected_) {
      case Expected::FirstElement:
        if (token == Token::CloseArray) return close();
        [[fallthrough]];
      case Expected::Value:
      case Expected::Element:
        if (opens(token)) return open(token);
        if (startsValue(token)) return expect(afterValue(), Role::Scalar);
        break;
      case Expected::FirstKey:
        if (token == Token::CloseObject) return close();
        [[fallthrough]];
      case Expected::Key:
        if (token == Token::String) return expect(Expected::Colon, Role::Key);
        break;
      case Expected::Colon:
        if (token == Token::Colon) return expect(Expected::Value, Role::Punctuation);
        break;
      case Expected::AfterElement:
        if (token == Token::Comma) return expect(Expected::Element, Role::Punctuation);
        if (token == Token::CloseArray) return close();
        break;
      case Expected::AfterMember:
        if (token == Token::Comma) return expect(Expected::Key, Role::Punctuation);
        if (token == Token::CloseObject) return close();
        break;
    }
    refuse(token, lexer);
  }

  [[noreturn]] void refuse(Token token, const Lexer& lexer) const;

 private:
  enum class Expected : uint8_t {
    Value,
    FirstElement,
    Element,
    AfterElement,
    FirstKey,
    Key,
    Colon,
    AfterMember,
  };

  Role expect(Expected next, Role role) {
    expected_ = next;
    return role;
  }
  Expected afterValue() const { return open_.empty() ? Expected::Value : open_.back(); }
  Role open(Token token) {
    const bool array = token == Token::OpenArray;
    open_.push_back(array ? Expected::AfterElement : Expected::AfterMember);
    return expect(array ? Expected::FirstElement : Expected::FirstKey, Role::Open);
  }
  Role close() {
    open_.pop_back();
    return expect(afterValue(), Role::Close);
  }

  // For each open container, what follows a value in it.
  std::vector<Expected> open_;
  Expected expected_ = Expected::Value;
};

// For messages: "a string", "`]`".
const char* describe(Token token);

}  // namespace cborseek::json
