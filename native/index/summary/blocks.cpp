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

ExtensionDirectory storedExtensions(const Snapshot& file) {
  if (file.indexed()) return file.extensions();
  const std::optional<Frame>& frame = file.frame();
  if (!frame) return {};
  const StableSource stable(file.source(), StableSource::kPeek);
  Reader in(stable);
  try {
    return readExtensionDirectory(in, *frame);
  } catch (const Error& error) {
    if (error.code == code::kFileChanged) throw;
    return {};
  }
}

std::optional<Buffer> loadStored(const Snapshot& file, ExtensionId id) {
  const ExtensionDirectory directory = storedExtensions(file);
  const auto entry = directory.find(id.name);
  if (entry == directory.end() || entry->second.version != id.version) return {};
  std::optional<Buffer> bytes = file.copyFromFrame(entry->second.bytes);
  if (!bytes) throw Error(code::kFileChanged, "the file changed while its index was being read");
  return bytes;
}

bool hasChecksums(const Snapshot& file) {
  return storedExtensions(file).contains(kChecksumsExtension.name);
}

std::optional<std::vector<Block>> storedBlocks(const Snapshot& file) {
  const std::optional<Buffer> packed = loadStored(file, kChecksumsExtension);
  return packed ? unpackBlocks(packed->view(), file.data()) : std::nullopt;
}

}  // namespace cborseek
