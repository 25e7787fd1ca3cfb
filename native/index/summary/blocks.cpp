#include "index/summary/blocks.hpp"

#include "index/summary/hash.hpp"
#include "index/summary/packing.hpp"

namespace cborseek {

bool Block::matches(Reader& in) const {
  Checksum found;
  found.add(in, bytes);
  return found.value() == checksum;
}

void appendBlock(Buffer& out, const Block& block) {
  appendCount(out, block.items.size());
  appendCount(out, block.bytes.size());
  appendCount(out, block.checksum);
}

std::optional<std::vector<Block>> unpackBlocks(ByteView packed, Span data, bool start) {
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
    Unpacker::require(start || block.bytes.end == data.end);
    return blocks;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace cborseek
