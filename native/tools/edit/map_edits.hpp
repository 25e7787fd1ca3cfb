#pragma once

#include <map>

#include "tools/edit/piece.hpp"

namespace cborseek {

// The edits of a map in any arrangement. Text finds the keyword of that name too, as it does in a
// cursor.
class MapEdits final : public Edits {
 public:
  MapEdits(const Piece& map, KeySort preferredSort) : self_(map), preferredSort_(preferredSort) {}

  // A new key is a keyword or an integer where the map's first key is one.
  Buffer keyFor(const Path& pointer, size_t segment) override;
  std::optional<Piece> find(Key key) override;
  void set(Key key, const Piece& piece, Undo& undo) override;
  void remove(Key key, Undo& undo) override;
  void add(Key key, const Piece& piece, Undo& undo) override;
  // New keys go last, or into their places if the stored keys are sorted. Later duplicates of a key
  // that was replaced or removed go with it, so that they neither resurface nor stay hidden.
  std::vector<Change> changes() override;

 private:
  struct Touched {
    Place stored;
    // Nothing once it is removed.
    std::optional<Piece> piece;
  };

  struct Added {
    Piece piece;
    uint64_t order;
  };

  // An entry that exists: a stored one, or else the added one with this key.
  struct Found {
    Piece piece;
    std::optional<Place> stored;
    std::string key;
  };

  std::optional<Found> locate(Key key);
  std::optional<Found> locateExact(Key key);
  std::optional<Place> findStored(Key key);
  void listStored(const Value& map);
  uint8_t firstKeyInitial();
  std::vector<Change> compareWithStored();

  Piece self_;
  KeySort preferredSort_;
  // By the offset of the stored value.
  std::map<uint64_t, Touched> touched_;
  std::map<std::string, Added> added_;
  uint64_t additions_ = 0;

  // Recent searches of the stored keys, or once `listed_` all of those keys.
  std::unordered_map<std::string, std::optional<Place>> known_;
  uint64_t searches_ = 0;
  bool listed_ = false;
};

}  // namespace cborseek
