// One entry of a live log's checkpoint. docs/internals/checksums.md specifies its bytes.
#pragma once

#include <array>

#include "index/sums.hpp"

namespace cborseek {

inline constexpr std::string_view kCheckpointMagic = "cborseek checkpoint 1\n";

// Checksums of eight short runs spread over the data, which tie a checkpoint to its log.
struct Probes {
  static Probes of(Reader& in, uint64_t end);
  // Whether the probes match the data. One may differ, so that damage is not mistaken for another
  // file, unless it is the last probe and the data ends in a hole.
  bool match(Reader& in, uint64_t end) const;

  std::array<PageSum, 8> sums;
};

// What a log has gained since the entry before. Its views borrow the bytes that it was parsed from.
struct CheckpointEntry {
  // Bytes to add to an extension. They follow the entry, and are loaded when needed.
  struct Piece {
    std::string name;
    uint64_t version;
    uint64_t size;
    uint64_t hash;
  };

  // The hash of the entry before, or 0.
  uint64_t previous = 0;
  // How many whole records the log has, and their bytes.
  uint64_t count = 0;
  uint64_t end = 0;
  uint64_t stride = 0;
  Probes probes{};
  // The page checksums, starting at the page in which the previous entry ended.
  ByteView sums;
  std::vector<uint64_t> anchors;
  // The new nodes, as `appendNode` writes them.
  ByteView nodes;
  // The whole table, if it has changed.
  ByteView dictionary;
  std::vector<Piece> pieces;

  Buffer pack() const;
  // Throws if the bytes are damaged.
  static CheckpointEntry unpack(ByteView packed);
};

void appendNode(Buffer& out, const NodeList& nodes, const NodeList::Entry& node);
// Adds the packed nodes to `into`. Throws unless they all lie before `end`.
void unpackNodes(ByteView packed, uint64_t end, NodeList& into);

}  // namespace cborseek
