#include "formats/json/selector.hpp"

#include "base/error.hpp"

namespace cborseek::json {

bool Selector::startsElement(Token token, Role role, size_t depth, const Lexer& lexer) {
  if (role == Role::Close) {
    if (depth + 1 != path_.size()) return false;
    if (depth < steps_.size() && !path_.back().stepTaken)
      failAbsent(depth, path_.back().array ? "the array" : "the object", lexer);
    path_.pop_back();
    return false;
  }
  if (role == Role::Punctuation || depth != path_.size()) return false;
  if (depth > steps_.size()) return true;

  if (depth != 0) {
    Level& parent = path_.back();
    const std::string& step = steps_[depth - 1];
    if (role == Role::Key) {
      parent.keyMatches = asText(lexer.text()) == step;
      return false;
    }
    if (!(parent.array ? std::to_string(parent.position++) == step : parent.keyMatches))
      return false;
    // The last would win, but the elements under the first are already gone.
    if (std::exchange(parent.stepTaken, true)) {
      throw Error(code::kDuplicateKey, "the key `" + step + "` of `items` appears twice",
                  lexer.position().offset);
    }
  }
  enter(token, lexer);
  return false;
}

void Selector::enter(Token token, const Lexer& lexer) {
  if (path_.size() == steps_.size() && token != Token::OpenArray) {
    throw Error(code::kWrongType,
                std::string("`items` must lead to an array, but leads to ") + describe(token),
                lexer.position().offset);
  }
  if (!opens(token)) failAbsent(path_.size(), describe(token), lexer);
  path_.push_back({token == Token::OpenArray});
}

void Selector::failAbsent(size_t step, const std::string& holder, const Lexer& lexer) const {
  throw Error(code::kPathAbsent,
              "`items` leads nowhere: " + holder + " that ends here has no `" + steps_[step] + "`",
              lexer.position().offset);
}

}  // namespace cborseek::json
