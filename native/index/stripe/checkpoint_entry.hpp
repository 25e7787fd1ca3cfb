// One entry of a live log's checkpoint. docs/internals/format.md gives its bytes.
#pragma once

#include <array>

#include "index/sums.hpp"

namespace cborseek {

inline constexpr std::string_view kCheckpointMagic = "cborseek checkpoint 1\n";

// Sums of eight short runs of the data, from its first byte to its last, by which to know it again.
struct Probes {
  static Probes of(Reader& in, uint64_t end);
  // One may differ, since damage must not pass for another file. Not so if the data ends in a hole.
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
  // From the page that holds the end of the entry before.
  ByteView sums;
  std::vector<uint64_t> anchors;
  // As `appendNode` writes them.
  ByteView nodes;
  // The whole table, if it has changed.
  ByteView dictionary;
  std::vector<Piece> pieces;

  Buffer pack() const;
  // Throws if the bytes are damaged.
  static CheckpointEntry unpack(ByteView packed);
};

void appendNode(Buffer& out, const NodeList& nodes, const NodeList::Entry& node);
// Throws unless they lie within `end`.
void unpackNodes(ByteView packed, uint64_t end, NodeList& into);

}  // namespace cborseek
