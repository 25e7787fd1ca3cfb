#pragma once

#include "read/navigator.hpp"

namespace cborseek {

// A path as users write it: dotted, or a JSON Pointer if it starts with `/`. The empty path names
// the value itself. In a dotted path a key may contain dots, and the longer key is tried first.
class Path {
 public:
  // Throws `ERR_INVALID_ARGUMENT` for a pointer with a bad `~` escape.
  explicit Path(std::string_view text);

  size_t size() const { return segments_.size(); }
  // Whether consecutive segments may together be one key.
  bool dotted() const { return dotted_; }
  // Segments `[first, last)`, joined by dots.
  std::string_view name(size_t first, size_t last) const {
    return std::string_view(text_).substr(segments_[first].begin,
                                          segments_[last - 1].end - segments_[first].begin);
  }
  // The segment as a position or an integer key, if it is a plain decimal number.
  std::optional<int64_t> number(size_t segment) const;

 private:
  // With a pointer's escapes undone.
  std::string text_;
  std::vector<Span> segments_;
  bool dotted_;
};

// One step: a key in a map, or a position in an array, which counts from the end if negative. A
// step into anything else finds nothing.
std::optional<Place> step(Navigator& navigator, Place from, Key key);

// `steps` is a CBOR sequence of keys in normal form.
std::optional<Place> follow(Navigator& navigator, Place from, ByteView steps);

std::optional<Place> follow(Navigator& navigator, Place from, const Path& path);

}  // namespace cborseek
