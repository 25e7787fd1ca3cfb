// The runs of records that checksums and summaries describe.
#pragma once

#include "index/extensions.hpp"

namespace cborseek {

inline constexpr ExtensionId kChecksumsExtension{"checksums", 1};

struct Block {
  // A trace id costs a probe of every block and a scan of one, which balance near this size.
  static constexpr uint64_t kMostItems = 512;
  // Large records end a block sooner.
  static constexpr uint64_t kEnoughBytes = uint64_t{1} << 20;

  // The positions of its records, and their bytes.
  Span items;
  Span bytes;
  uint64_t checksum = 0;

  bool full() const { return items.size() == kMostItems || bytes.size() >= kEnoughBytes; }
  // The block after it, while still empty.
  Block next() const { return {{items.end, items.end}, {bytes.end, bytes.end}}; }
  // Whether its bytes in `in` have its checksum. Linear in them.
  bool matches(Reader& in) const;
};

// The extension is one of these for each block, and then its own hash.
void appendBlock(Buffer& out, const Block& block);

// Nothing if the bytes are damaged, or if their blocks do not cover exactly `data`. In a
// checkpoint, they need cover only its `start`.
std::optional<std::vector<Block>> unpackBlocks(ByteView packed, Span data, bool start = false);

}  // namespace cborseek
