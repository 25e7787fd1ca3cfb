#include "formats/json/selector.hpp"

#include "base/error.hpp"

namespace cborseek::json {
namespace {

bool isIndex(std::string_view step) {
  return !step.empty() && step.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

bool Selector::startsElement(Token token, Role role, size_t depth, const Lexer& lexer) {
  if (role == Role::Close) {
    if (depth + 1 == path_.size()) leave(lexer);
    return false;
  }
  if (role == Role::Punctuation || depth != path_.size()) return false;
  if (elementDepth() != 0) return true;
  if (depth == 0 || path_.back().fansOut) {
    enter(token, depth == 0 ? 0 : path_.back().step, lexer);
    return false;
  }

  Level& parent = path_.back();
  const std::string& step = steps_[parent.step];
  if (role == Role::Key) {
    parent.keyMatches = asText(lexer.text()) == step;
    return false;
  }
  if (!(parent.array ? std::to_string(parent.position++) == step : parent.keyMatches)) return false;
  // The last would win, but the elements under the first are already gone.
  if (std::exchange(parent.stepTaken, true)) {
    throw Error(code::kDuplicateKey, "the key `" + step + "` of `items` appears twice",
                lexer.position().offset);
  }
  enter(token, parent.step + 1, lexer);
  return false;
}

void Selector::reset() {
  path_.clear();
  firstGap_.reset();
  found_ = false;
}

void Selector::enter(Token token, size_t step, const Lexer& lexer) {
  const bool isAmongMany = !path_.empty() && path_.back().isAmongMany;
  const bool array = token == Token::OpenArray;
  if (step == steps_.size() && !array) {
    if (isAmongMany && token == Token::Null) return;
    miss_ = Error(code::kWrongType,
                  std::string("`items` must lead to an array, but leads to ") + describe(token),
                  lexer.position().offset);
    return;
  }
  if (!opens(token)) return noteAbsent(step, describe(token), lexer);
  found_ = found_ || step == steps_.size();
  const bool fansOut = array && step < steps_.size() && !isIndex(steps_[step]);
  path_.push_back({array, step, fansOut, isAmongMany || fansOut});
}

void Selector::leave(const Lexer& lexer) {
  const Level left = path_.back();
  if (left.step < steps_.size() && !left.fansOut && !left.stepTaken)
    noteAbsent(left.step, left.array ? "the array" : "the object", lexer);
  path_.pop_back();
  if (!path_.empty()) return;
  if (!found_ && firstGap_) miss_ = Error(firstGap_->code, firstGap_->what());
  reset();
}

void Selector::noteAbsent(size_t step, const std::string& holder, const Lexer& lexer) {
  const bool isGap = !path_.empty() && path_.back().isAmongMany;
  if (isGap && firstGap_) return;
  const std::string subject = isGap ? "no element has" : holder + " that ends here has no";
  (isGap ? firstGap_ : miss_) =
      Error(code::kPathAbsent, "`items` leads nowhere: " + subject + " `" + steps_[step] + "`",
            lexer.position().offset);
}

}  // namespace cborseek::json
