// What a draft is made of: values that stay where they are stored, and the edits laid over them.
#pragma once

#include <functional>

#include "read/follow.hpp"
#include "read/navigator.hpp"
#include "read/opening.hpp"

namespace cborseek {

// The bytes that values are in: the file being edited, or one value that a patch brought.
class Origin {
 public:
  explicit Origin(std::shared_ptr<const Snapshot> file)
      : navigator_(std::make_unique<Navigator>(std::move(file))) {}
  // `value` stands alone. `limits` outlives this.
  Origin(Buffer value, const Limits& limits) : value_(std::move(value)), limits_(&limits) {}

  // Empty for the file.
  ByteView value() const { return value_.view(); }

  // Made on first use, since most new values are only ever copied whole.
  Navigator& navigator() {
    if (!navigator_) {
      const OpenOptions options{.kind = FileKind::Document, .limits = *limits_};
      navigator_ = std::make_unique<Navigator>(
          openSnapshot(std::make_shared<MemorySource>(value()), options));
    }
    return *navigator_;
  }

 private:
  Buffer value_;
  const Limits* limits_ = nullptr;
  std::unique_ptr<Navigator> navigator_;
};

// The two orders in which profiles sort encoded keys.
enum class KeySort : uint8_t { Bytewise, ShorterFirst };

class Edits;

// A value of a draft, which owns all that it points to.
struct Piece {
  Origin* origin = nullptr;
  // The top-level item that holds it.
  uint64_t item = 0;
  Place place;
  // Null until a path has led into the value.
  Edits* edits = nullptr;

  Navigator& enter() const {
    Navigator& navigator = origin->navigator();
    navigator.enter(item);
    return navigator;
  }
  // Returns the value as stored, without edits. Its `keys` are valid until the next `enter`.
  Value open() const { return enter().open(place); }
  Piece child(Place at) const { return {origin, item, at}; }
  // Whether this is the value that `container` stores at `at`, edited or not.
  bool isStoredAt(const Piece& container, Place at) const {
    return origin == container.origin && place.offset == at.offset && place.cellTag == at.cellTag;
  }
};

// How one entry of a container differs from what is stored.
struct Change {
  enum class Type : uint8_t {
    Edit,  // The stored value, with edits of its own.
    Replace,
    Remove,
    Insert,
  };

  Type type;
  // For `Remove`, where the entry starts. For `Insert`, the offset that it goes before.
  uint64_t at = 0;
  // The old value, for all but `Insert`.
  Place stored;
  // The new value, for all but `Remove`.
  Piece piece;
  // For `Insert` in a map.
  ByteView key;

  bool restructures() const { return type == Type::Remove || type == Type::Insert; }
};

// What takes back a failed patch, when run last to first.
using Undo = std::vector<std::function<void()>>;

// An array, a map or a log, with its edits. A key is a position unless it is a map. No call costs
// more for the entries that were never touched, once the stored ones have been found.
class Edits {
 public:
  Edits() = default;
  Edits(const Edits&) = delete;
  Edits& operator=(const Edits&) = delete;
  virtual ~Edits() = default;

  // The key of the entry that a segment of a JSON Pointer names, or that it would add.
  virtual Buffer keyFor(const Path& pointer, size_t segment) = 0;

  virtual std::optional<Piece> find(Key key) = 0;
  // The entry must exist.
  virtual void set(Key key, const Piece& piece, Undo& undo) = 0;
  virtual void remove(Key key, Undo& undo) = 0;
  // As RFC 6902's `add`: it goes before an element, and in place of a map's value.
  virtual void add(Key key, const Piece& piece, Undo& undo) = 0;

  // Returns the changes, in the order of the result.
  virtual std::vector<Change> changes() = 0;
};

// Appends what it means that `container` now has `piece` where it stores `stored`, if anything.
inline void noteValue(std::vector<Change>& changes, const Piece& container, Place stored,
                      const Piece& piece) {
  const bool same = piece.isStoredAt(container, stored);
  if (same && piece.edits == nullptr) return;
  changes.push_back(
      {same ? Change::Type::Edit : Change::Type::Replace, stored.offset, stored, piece, {}});
}

// The number of entries, given the number that is stored.
inline uint64_t countAfter(uint64_t stored, const std::vector<Change>& changes) {
  for (const Change& change : changes) {
    if (change.type == Change::Type::Insert) ++stored;
    if (change.type == Change::Type::Remove) --stored;
  }
  return stored;
}

}  // namespace cborseek
