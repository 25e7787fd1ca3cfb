// The blocks of format versions 1 and 2, each of which has a checksum of its own.
// docs/internals/older-formats.md gives their bytes.
#pragma once

#include "index/extensions.hpp"
#include "index/stripe/blocks.hpp"

namespace cborseek {

inline constexpr ExtensionId kChecksumsExtension{"checksums", 1};

struct CheckedBlock : Block {
  // Whether the block's bytes in `in` match its checksum. Linear in the block's size.
  bool matches(Reader& in) const;

  uint64_t checksum;
};

// Nothing if the bytes are damaged, or if their blocks do not cover exactly `data`. In a
// checkpoint, they need cover only its `start`.
std::optional<std::vector<CheckedBlock>> unpackBlocks(ByteView packed, Span data,
                                                      bool start = false);

}  // namespace cborseek
