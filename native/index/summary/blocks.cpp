#include "index/summary/blocks.hpp"

#include "index/summary/hash.hpp"
#include "index/summary/packing.hpp"

namespace cborseek {

bool Block::matches(Reader& in) const {
  Checksum found;
  found.add(in, bytes);
  return found.value() == checksum;
}

Buffer packBlocks(std::span<const Block> blocks) {
  Buffer out;
  for (const Block& block : blocks) {
    appendCount(out, block.items.size());
    appendCount(out, block.bytes.size());
    appendCount(out, block.checksum);
  }
  appendOwnHash(out);
  return out;
}

std::optional<std::vector<Block>> unpackBlocks(ByteView packed, Span data) {
  try {
    Unpacker in(packed);
    std::vector<Block> blocks;
    Block block{{0, 0}, {data.begin, data.begin}};
    while (!in.done()) {
      const uint64_t items = in.count(Block::kMostItems);
      const uint64_t bytes = in.count(data.end - block.bytes.end);
      Unpacker::require(items != 0 && items <= bytes);
      block = {{block.items.end, block.items.end + items},
               {block.bytes.end, block.bytes.end + bytes},
               in.count()};
      blocks.push_back(block);
    }
    Unpacker::require(block.bytes.end == data.end);
    return blocks;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace cborseek
