#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/bytes.hpp"

namespace cborseek {

// A path as users write it: dotted, or a JSON Pointer if it starts with `/`. The empty path names
// the value itself. In a dotted path a key may contain dots, and the longer key is tried first.
class Path {
 public:
  // Throws `ERR_INVALID_ARGUMENT` for a pointer with a bad `~` escape.
  explicit Path(std::string_view text);

  size_t size() const { return segments_.size(); }
  // Segments `[first, last)`, joined by dots.
  std::string_view name(size_t first, size_t last) const {
    return std::string_view(text_).substr(segments_[first].begin,
                                          segments_[last - 1].end - segments_[first].begin);
  }
  // The segment as a position or an integer key, if it is a plain decimal number.
  std::optional<int64_t> number(size_t segment) const;

  // The one rule for a step into a map. From segment `first`, it offers `byName(name, next)` each
  // key that the path could mean, and then `byNumber(number, next)` the segment's number if it is
  // one, until either gives something true. An array takes only the number.
  template <class ByName, class ByNumber>
  auto tryKeys(size_t first, ByName byName, ByNumber byNumber) const {
    for (size_t last = dotted_ ? size() : first + 1; last > first; --last) {
      if (auto found = byName(name(first, last), last)) return found;
    }
    const std::optional<int64_t> key = number(first);
    return key ? byNumber(*key, first + 1) : decltype(byName({}, 0))();
  }

 private:
  // The path's text, with a JSON Pointer's escapes decoded.
  std::string text_;
  std::vector<Span> segments_;
  bool dotted_;
};

}  // namespace cborseek
