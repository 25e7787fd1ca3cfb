#pragma once

#include "cbor/wire/head.hpp"

namespace cborseek {

// Writes a map with text for keys, whose entries it counts as they come.
class OpenMap {
 public:
  // The map's head is as wide as `most` entries would need.
  OpenMap(Buffer& out, uint64_t most) : out_(out), lastOfHead_(out.size() + argumentWidth(most)) {
    appendHead(out, Kind::Map, 0, argumentWidth(most));
  }

  // Writes `key`. The caller must append exactly one item, the value, to the returned buffer.
  Buffer& add(std::string_view key) {
    for (size_t at = lastOfHead_; ++out_.data()[at] == 0;) --at;
    appendText(out_, key);
    return out_;
  }

 private:
  Buffer& out_;
  size_t lastOfHead_;
};

}  // namespace cborseek
