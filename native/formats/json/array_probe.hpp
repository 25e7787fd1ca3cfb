#pragma once

#include "formats/json/grammar.hpp"

namespace cborseek::json {

// Tells input that is one JSON array from a run of values whose first is an array. It looks ahead
// for a second value, and then takes the lexer back to the first.
class ArrayProbe {
 public:
  // An array that has not ended by here is taken to be the only value.
  static constexpr uint64_t kLookahead = uint64_t{4} << 20;

  // With `spreadOnly`, an array counts only if it spans lines.
  explicit ArrayProbe(bool spreadOnly) : spreadOnly_(spreadOnly) {}

  // Whether the input is one array, or nothing if more input must tell. With `soundOnly`, one that
  // has a fault does not count.
  std::optional<bool> run(Lexer& lexer, bool soundOnly);
  // The answer for input that was cut off here.
  bool settle(Lexer& lexer) const;

  // Where the lexer will go back to.
  const std::optional<Position>& start() const { return start_; }

 private:
  std::optional<bool> scan(Lexer& lexer);

  bool spreadOnly_;
  // Whether a token of the array has been on a later line than its start.
  bool spreads_ = false;
  Grammar grammar_;
  std::optional<Position> start_;
  // The first line ends as that of a longer value does.
  bool continues_ = false;
};

}  // namespace cborseek::json
