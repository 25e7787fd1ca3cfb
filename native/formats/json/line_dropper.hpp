#pragma once

#include "formats/json/lexer.hpp"

namespace cborseek::json {

// Passes over the lines of a bad record. That is one line, unless it ends as the first line of a
// pretty-printed value does. Then it is all up to the next `{` or `[` that is indented no deeper,
// so that the value's parts are not mistaken for records.
class LineDropper {
 public:
  // The lexer stands at the start of the record. In an array, only a line that starts in the same
  // column is surely the next element.
  // A line that `standsAlone`, as one with a prefix does, takes no other with it.
  void start(const Lexer& lexer, bool inArray, bool standsAlone) {
    standsAlone_ = standsAlone;
    state_ = State::FirstLine;
    column_ = lexer.position().column();
    lastByte_ = ' ';
    inArray_ = inArray;
    ++dropped_;
  }

  // Goes as far as the input does, and says whether parsing can go on. After each move
  // within a line, it tells `passed` whether that has ended.
  template <class Passed>
  bool finish(Lexer& lexer, Passed passed) {
    while (state_ != State::Idle) {
      if (state_ == State::BetweenLines) {
        const std::optional<uint8_t> first = lexer.peek();
        if (!first) return false;
        const uint64_t column = lexer.position().column();
        const bool record =
            (*first == '{' || *first == '[') && (inArray_ ? column == column_ : column <= column_);
        lastByte_ = ' ';
        state_ = record ? State::Idle : State::LaterLine;
        if (!record) ++dropped_;
      } else {
        const bool ended = lexer.skipLine(lastByte_);
        passed(ended);
        if (!ended) return false;
        // What follows zeros was written after a restart, and is on a line of its own.
        if (lastByte_ == 0 && !inArray_) {
          state_ = State::Idle;
          break;
        }
        const bool more = inArray_ || state_ == State::LaterLine || lastByte_ == '{' ||
                          lastByte_ == '[' || lastByte_ == ',';
        state_ = more && !standsAlone_ ? State::BetweenLines : State::Idle;
      }
    }
    return true;
  }

  // All the lines so far that were not blank.
  uint64_t dropped() const { return dropped_; }

 private:
  enum class State : uint8_t { Idle, FirstLine, BetweenLines, LaterLine };

  State state_ = State::Idle;
  uint64_t column_ = 0;
  uint8_t lastByte_ = ' ';
  bool inArray_ = false;
  bool standsAlone_ = false;
  uint64_t dropped_ = 0;
};

}  // namespace cborseek::json
