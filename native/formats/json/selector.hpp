#pragma once

#include <string>
#include <vector>

#include "formats/json/grammar.hpp"

namespace cborseek::json {

// Follows a path through each top-level value as its tokens pass, to the arrays whose elements are
// wanted. A step that meets an array, and is no index, is taken in each of its elements.
class Selector {
 public:
  explicit Selector(std::vector<std::string> steps) : steps_(std::move(steps)) {}

  // Takes each token that is not part of an element, and says whether it starts one. `depth` counts
  // the containers around the token.
  bool startsElement(Token token, Role role, size_t depth, const Lexer& lexer);
  // Why the path has not led to an array in this top-level value, once that is certain.
  std::optional<Error> takeMiss() { return std::exchange(miss_, std::nullopt); }

  // The containers around an element, or 0 outside an array of them.
  size_t elementDepth() const {
    return !path_.empty() && path_.back().step == steps_.size() ? path_.size() : 0;
  }
  void reset();

 private:
  // A container on the path that is open.
  struct Level {
    bool array;
    // The step to take within it.
    size_t step;
    // Whether that is taken in each element.
    bool fansOut;
    // Whether it or a container around it does so.
    bool isAmongMany;
    uint64_t position = 0;
    bool keyMatches = false;
    bool stepTaken = false;
  };

  void enter(Token token, size_t step, const Lexer& lexer);
  void leave(const Lexer& lexer);
  void noteAbsent(size_t step, const std::string& holder, const Lexer& lexer);

  std::vector<std::string> steps_;
  std::vector<Level> path_;
  std::optional<Error> miss_;
  // Some elements may lack the rest of the path. It is a miss only if no array is found in any.
  std::optional<Error> firstGap_;
  bool found_ = false;
};

}  // namespace cborseek::json
