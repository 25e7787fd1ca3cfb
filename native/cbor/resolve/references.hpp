#pragma once

#include <optional>
#include <vector>

#include "base/limits.hpp"
#include "cbor/wire/head.hpp"

namespace cborseek {

// The most key sets that shaped maps may define in one item. Mirrored in lib/codec/shapes.ts.
inline constexpr size_t kMaxKeySets = 65536;

// A string is numbered only if a reference to it would be no longer than itself.
constexpr uint64_t leastNumberedLength(uint64_t nextIndex) { return 3 + argumentWidth(nextIndex); }

// Where the string that a reference names was defined.
struct StringPointer {
  uint64_t index;
  uint64_t offset;

  bool operator==(const StringPointer&) const = default;
};

// What the string references and shaped maps of one top-level item refer to.
class References {
 public:
  // What a frame says of a document. It may be partial, so a miss calls for a scan.
  References(std::vector<StringPointer> pointers, std::vector<uint64_t> keySets);
  // Linear in the item's heads.
  References(Reader& in, uint64_t item);

  // The head of the string that `25(index)` names when it stands at `at`.
  std::optional<uint64_t> string(uint64_t index, uint64_t at) const;
  // The array of keys that `39650([index, ...])` names when it stands at `at`.
  std::optional<uint64_t> keySet(uint64_t index, uint64_t at) const;

  bool scanned() const { return scanned_; }
  const std::vector<uint64_t>& keySets() const { return keySets_; }
  // The referenced strings, if boring's pointer table can describe the item: one namespace around
  // all of it, and no indefinite lengths.
  const std::vector<StringPointer>* pointerTable() const {
    return tabular_ ? spaces_.data() : nullptr;
  }

 private:
  class Scan;

  // From `offset` on, references are to namespace `space`, or to none.
  struct Stretch {
    uint64_t offset;
    std::optional<size_t> space;
  };

  std::vector<std::vector<StringPointer>> spaces_;
  std::vector<Stretch> stretches_;
  std::vector<uint64_t> keySets_;
  bool scanned_ = false;
  bool tabular_ = true;
};

}  // namespace cborseek
