#pragma once

#include <unordered_map>
#include <vector>

#include "formats/cbson/elements.hpp"

namespace cborseek::cbson {

// Finds the elements of arrays by position, and remembers what it had to walk.
class Arrays {
 public:
  // A negative position counts from the end. Constant time, once the array has been walked that
  // far.
  std::optional<Element> element(Reader& in, const Element& array, int64_t position);
  uint64_t length(Reader& in, const Element& array);

 private:
  // Gives the element at a position, or else sets `length`.
  std::optional<Element> walk(Reader& in, const Element& array, uint64_t position,
                              uint64_t& length);

  // For each long array, by its offset, where the header of every so many elements is.
  std::unordered_map<uint64_t, std::vector<uint64_t>> anchors_;
};

}  // namespace cborseek::cbson
