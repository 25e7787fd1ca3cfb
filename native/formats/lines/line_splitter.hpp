#pragma once

#include <vector>

#include "base/buffer.hpp"

namespace cborseek::lines {

struct Line {
  enum class Part : uint8_t {
    Whole,
    // Says that this line is past the limit, and has no text. Its fragments follow.
    TooLong,
    Fragment,
  };

  // Without its line end, or a byte order mark.
  std::string_view text;
  uint64_t number;
  Part part = Part::Whole;

  bool isBlank() const { return text.find_first_not_of(" \t") == std::string_view::npos; }
};

// Cuts chunks of text into lines, and holds at most one line of the limit's size. Lines end with LF
// or CRLF. A line may hold a CR, so that ends lines only in input that starts with no LF.
class LineSplitter {
 public:
  explicit LineSplitter(uint64_t mostBytes) : mostBytes_(mostBytes) {}

  // Each returns the lines that have now ended, which are valid until the next call.
  std::span<const Line> push(ByteView chunk);
  std::span<const Line> end();

  // Whether some bytes have come since the last line end.
  bool isWithinLine() const { return taken_ < held_.size(); }

 private:
  bool chooseLineEnd(bool hasEnded);
  void split(bool hasEnded);
  void take(size_t end, bool endsLine);

  uint64_t mostBytes_;
  Buffer held_;
  // How much of `held_` is in `lines_`, and how much has been searched for a line end.
  size_t taken_ = 0;
  size_t searched_ = 0;
  char lineEnd_ = 0;
  uint64_t number_ = 1;
  bool isTooLong_ = false;
  std::vector<Line> lines_;
};

}  // namespace cborseek::lines
