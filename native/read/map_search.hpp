#pragma once

#include "cbor/resolve/resolver.hpp"
#include "index/node_table.hpp"

namespace cborseek {

// Finds a key in a map, as a full decode would: the first of duplicates wins, and text also finds
// the keyword of that name where no text key has it.
//
// A sorted map with a node is searched in logarithmic time. Any other map is scanned, and a large
// one that is searched repeatedly gets a table of key hashes.
class MapSearch {
 public:
  MapSearch(Resolver& resolver, const NodeTable& nodes) : resolver_(resolver), nodes_(nodes) {}

  // `key` must not be a view of the resolver's own buffers.
  std::optional<Place> find(const Value& map, Key key);

 private:
  struct HashedKey {
    uint64_t hash;
    uint64_t offset;

    auto operator<=>(const HashedKey&) const = default;
  };

  // What is remembered of a large map.
  struct Memo {
    uint64_t scans = 0;
    std::vector<HashedKey> hashes;
    std::optional<uint8_t> lastInitial;
  };

  std::optional<Place> findInLarge(const Value& map, Key key);
  std::optional<Place> scan(const Value& map, Key key, const std::optional<Node>& node);
  std::optional<Place> searchSorted(const Node& node, Key key, uint8_t lastInitial);
  std::optional<Place> searchStored(const Node& node, ByteView stored);
  std::optional<Place> searchHashes(const Memo& memo, Key key);
  void hashKeys(const Value& map, Memo& memo);
  uint8_t lastInitial(const Node& node);
  uint64_t skipValue(uint64_t offset);

  Resolver& resolver_;
  const NodeTable& nodes_;
  std::unordered_map<uint64_t, Memo> memos_;
  size_t hashedKeys_ = 0;
  Buffer spelling_;
};

}  // namespace cborseek
