#pragma once

#include "index/stripe/checkpoint_entry.hpp"
#include "write/builder.hpp"

namespace cborseek {

// Makes the bytes of one checkpoint file, as its builder grows.
class CheckpointWriter {
 public:
  // Whether this builder's log can have a checkpoint, which requires checksums.
  static bool serves(const IndexBuilder& builder) { return builder.summer_.has_value(); }

  // Returns the entry to write after the last lasting entry. An entry that is not `lasting` adds no
  // stripe, and the next entry overwrites it. `log` holds the builder's data, from offset 0.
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
