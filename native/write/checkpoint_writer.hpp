#pragma once

#include "index/stripe/checkpoint_entry.hpp"
#include "write/builder.hpp"

namespace cborseek {

// Makes the bytes of one checkpoint file, as its builder grows.
class CheckpointWriter {
 public:
  // Whether there is anything to note of what this builder takes.
  static bool serves(const IndexBuilder& builder) { return builder.summer_.has_value(); }

  // The bytes to write after the last lasting entry. One that does not last adds no stripe,
  // and the next is written over it. `log` has the builder's data, from offset 0.
  Buffer next(IndexBuilder& builder, const Source& log, bool lasting);

 private:
  // How much of each part the lasting entries hold.
  struct Marks {
    uint64_t hash = 0;
    uint64_t end = 0;
    uint64_t anchors = 0;
    size_t nodes = 0;
    size_t dictionaryBytes = 0;
    std::map<std::string, size_t> extensionBytes;
  };

  Marks marks_;
};

}  // namespace cborseek
