#pragma once

#include <memory>

#include "base/buffer.hpp"

namespace cborseek::lines {

// A way to read a line as a record. One per thread.
class Format {
 public:
  virtual ~Format() = default;

  // Appends a map, unless the line is not of this format. The line is valid UTF-8.
  virtual bool read(std::string_view line, Buffer& out) = 0;
};

}  // namespace cborseek::lines
