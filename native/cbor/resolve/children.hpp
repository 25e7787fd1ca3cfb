#pragma once

#include "cbor/resolve/resolver.hpp"
#include "cbor/wire/skipper.hpp"
#include "cbor/wire/typed_array.hpp"

namespace cborseek {

// The offset after the value at a place. Linear in its heads.
inline uint64_t skip(Reader& in, Place place) {
  const std::optional<CellType> cell = cellTypeOf(place.cellTag);
  return cell ? place.offset + cell->width : skip(in, place.offset);
}

// Walks the entries of an array or a map in any arrangement, reading each byte once:
//
//   for (Children entries(resolver, map); entries.next();) {
//     use(entries.key());                    // maps only, and once for each entry
//     entries.pass(walk(entries.value()));   // or entries.skipValue()
//   }
class Children {
 public:
  Children(Resolver& resolver, const Value& container)
      : resolver_(resolver), container_(container), offset_(container.body) {}

  // Goes on from stored entry number `position`, which starts at `offset`.
  void seek(uint64_t position, uint64_t offset) {
    position_ = position;
    offset_ = offset;
  }

  // Whether there is another entry. If not, `offset()` is the end of the container.
  CBORSEEK_INLINE bool next() {
    if (container_.indefinite) [[unlikely]] {
      if (resolver_.reader().byte(offset_) != kBreak) return true;
      ++offset_;
      return false;
    }
    if (container_.arrangement == Arrangement::Row) [[unlikely]]
      passGaps();
    return position_ < container_.argument;
  }

  // Valid until the next read.
  CBORSEEK_INLINE Key key() {
    if (container_.keys == nullptr) [[likely]]
      return resolver_.key(offset_);
    const Key& key = (*container_.keys)[position_];
    resolver_.expand(key.encoded().size(), offset_);
    return key;
  }

  Place value() const { return {offset_, container_.rowKeys, container_.cellTag}; }

  // Moves on, given the offset after the value.
  void pass(uint64_t end) {
    offset_ = end;
    ++position_;
  }
  void skipValue() { pass(skip(resolver_.reader(), value())); }

  uint64_t position() const { return position_; }
  uint64_t offset() const { return offset_; }

 private:
  void passGaps() {
    constexpr uint8_t kGap = initialByte(Kind::Simple, simple::kUndefined);
    while (position_ < container_.argument && resolver_.reader().byte(offset_) == kGap)
      pass(offset_ + 1);
  }

  Resolver& resolver_;
  const Value& container_;
  uint64_t offset_;
  uint64_t position_ = 0;
};

// The number of entries: from the head, but by a scan for an indefinite length or a shaped row.
inline uint64_t countChildren(Resolver& resolver, const Value& container) {
  if (!container.indefinite && container.arrangement != Arrangement::Row) return container.argument;
  uint64_t count = 0;
  for (Children entries(resolver, container); entries.next(); entries.skipValue()) {
    if (container.kind == Kind::Map) entries.key();
    ++count;
  }
  return count;
}

}  // namespace cborseek
