// The frame extensions that the resolver uses. Both are caches that a scan can rebuild.
#pragma once

#include "index/frame_writer.hpp"

namespace cborseek {

struct ExtensionId {
  std::string_view name;
  uint64_t version;

  // Returns the span of the extension's content, or nothing if this version is absent.
  std::optional<Span> in(const ExtensionDirectory& extensions) const {
    const auto entry = extensions.find(name);
    if (entry == extensions.end() || entry->second.version != version) return {};
    return entry->second.bytes;
  }

  Extension with(Buffer bytes) const { return {std::string(name), version, std::move(bytes)}; }
  // Returns an extension of `size` zeros, to be filled in once the frame is laid out.
  Extension reserving(size_t size) const {
    Buffer zeros;
    std::memset(zeros.extend(size), 0, size);
    return with(std::move(zeros));
  }
};

// The offset of each key set that a document's shaped maps define, as uint64 LE.
inline constexpr ExtensionId kShapedMapsExtension{"shapedMaps", 1};
// A log's record definitions, as `Dictionary::pack` gives them.
inline constexpr ExtensionId kDictionaryExtension{"dictionary", 1};

inline Buffer packKeySets(std::span<const uint64_t> offsets) {
  Buffer packed;
  for (const uint64_t offset : offsets) packed.appendLittle(offset, sizeof offset);
  return packed;
}

inline std::vector<uint64_t> unpackKeySets(ByteView packed, uint64_t origin) {
  std::vector<uint64_t> offsets(packed.size() / sizeof(uint64_t));
  for (size_t i = 0; i < offsets.size(); ++i)
    offsets[i] = origin + load<uint64_t>(&packed[i * sizeof(uint64_t)]);
  return offsets;
}

}  // namespace cborseek
