#include "read/legacy/checked_blocks.hpp"

#include "index/stripe/hash.hpp"
#include "index/stripe/packing.hpp"

namespace cborseek {

bool CheckedBlock::matches(Reader& in) const {
  XXH64_state_t state{};
  XXH64_reset(&state, 0);
  in.stream(bytes, [&](ByteView piece) { XXH64_update(&state, piece.data(), piece.size()); });
  return XXH64_digest(&state) == checksum;
}

std::optional<std::vector<CheckedBlock>> unpackBlocks(ByteView packed, Span data, bool start) {
  try {
    Unpacker in(beforeOwnHash(packed));
    std::vector<CheckedBlock> blocks;
    Block block{{0, 0}, {data.begin, data.begin}};
    while (!in.done()) {
      const uint64_t items = in.count(Block::kMostItems);
      const uint64_t bytes = in.count(data.end - block.bytes.end);
      Unpacker::require(items != 0 && items <= bytes);
      block = {{block.items.end, block.items.end + items},
               {block.bytes.end, block.bytes.end + bytes}};
      blocks.push_back({block, in.count()});
    }
    Unpacker::require(start || block.bytes.end == data.end);
    return blocks;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace cborseek
