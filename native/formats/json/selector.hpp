#pragma once

#include <string>
#include <vector>

#include "formats/json/grammar.hpp"

namespace cborseek::json {

// Follows a JSON Pointer through each top-level value as its tokens pass, to the array whose
// elements are wanted.
class Selector {
 public:
  explicit Selector(std::vector<std::string> steps) : steps_(std::move(steps)) {}

  // Takes each token that is not part of an element, and says whether it starts one. `depth` counts
  // the containers around the token. Throws if the pointer does not lead to exactly one array.
  bool startsElement(Token token, Role role, size_t depth, const Lexer& lexer);

 private:
  // A container on the pointer's path that is open.
  struct Level {
    bool array;
    uint64_t position = 0;
    bool keyMatches = false;
    bool stepTaken = false;
  };

  void enter(Token token, const Lexer& lexer);
  [[noreturn]] void failAbsent(size_t step, const std::string& holder, const Lexer& lexer) const;

  std::vector<std::string> steps_;
  std::vector<Level> path_;
};

}  // namespace cborseek::json
