// boring's frame, the item that ends a sealed file. docs/internals/format.md gives its bytes.
//
//   27(["boring/index", [stride, containers, counts, slots, sorted, stringrefs?, extensions?,
//   data-end]])
#pragma once

#include <map>
#include <optional>
#include <string>

#include "cbor/resolve/references.hpp"
#include "storage/reader.hpp"

namespace cborseek {

inline constexpr std::string_view kFramePrefix =
    "\xd8\x1b\x82\x6c"
    "boring/index";
inline constexpr uint64_t kTrailerSize = 9;
inline constexpr std::string_view kExtensionsName = "cborseek";

// The bytes do not say whether they are one value or a log of one item.
enum class FileKind : uint8_t { Sequence, Document };

// Where a file's frame and its elements are. Nothing in them has been checked.
struct Frame {
  enum Element : uint8_t { Stride, Containers, Counts, Slots, Sorted, Pointers, Extensions };

  // From data-end to the end of the file.
  Span span;
  // The base of the frame's offsets: 0, or the end of a foreign header that the offsets do not
  // count.
  uint64_t origin = 0;
  // The offset of each element but the last, which is data-end.
  std::vector<uint64_t> elements;
};

// Whether the bytes at `offset` start as a frame does.
bool hasFramePrefix(Reader& in, uint64_t offset);

// Whether the bytes at `offset` differ from a frame's prefix in at most `wrong` places.
bool resemblesFrame(Reader& in, uint64_t offset, size_t wrong = kFramePrefix.size() / 2);

// A quick test of an item's first bytes, which a frame passes even with one of them damaged.
inline bool mayStartFrame(ByteView start) {
  const ByteView prefix = asBytes(kFramePrefix);
  return start.size() < 2 || start[0] == prefix[0] || start[1] == prefix[1];
}

// Whether the bytes at `offset` start as a frame does, but for one damaged byte at most.
inline bool nearlyHasFramePrefix(Reader& in, uint64_t offset) {
  return in.contains(offset, kFramePrefix.size()) && mayStartFrame(in.read(offset, 2)) &&
         resemblesFrame(in, offset, 1);
}

// The data-end that the last bytes before `end` claim, if they are a trailer.
std::optional<uint64_t> readTrailer(Reader& in, uint64_t end);

// The frame from `start` to the end of `in`, if that is one. Its offsets count from `origin`.
std::optional<Frame> frameAt(Reader& in, uint64_t start, uint64_t origin);

// Finds the frame through the trailer, by section 5.1 of boring's rules. The data starts at
// `begin`. Reads only a few heads.
std::optional<Frame> findFrame(Reader& in, uint64_t begin);

// The content of the definite byte string at `offset`.
std::optional<Span> byteStringAt(Reader& in, uint64_t offset);

// Nothing unless the frame has a valid pointer table.
std::optional<std::vector<StringPointer>> readPointerTable(Reader& in, const Frame& frame);
Buffer packPointerTable(std::span<const StringPointer> pointers);

// A frame extension that has been located but not loaded.
struct ExtensionEntry {
  uint64_t version;
  Span bytes;
};
using ExtensionDirectory = std::map<std::string, ExtensionEntry, std::less<>>;

// Empty if the frame has no extensions, or has something else in their place.
ExtensionDirectory readExtensionDirectory(Reader& in, const Frame& frame);

}  // namespace cborseek
