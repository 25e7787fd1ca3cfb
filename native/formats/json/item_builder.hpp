#pragma once

#include <vector>

#include "cbor/wire/head.hpp"

namespace cborseek::json {

// Writes CBOR with the shortest definite heads, for containers whose size is known only at their
// end. Of equal keys the last value wins, in the place of the first, as in `JSON.parse`.
class ItemBuilder {
 public:
  // The caller appends one scalar to the result.
  Buffer& scalar() {
    ++count_;
    return out_;
  }

  CBORSEEK_INLINE void text(ByteView content) {
    ++count_;
    appendString(content);
  }

  void open(Kind kind) {
    open_.push_back({out_.size(), count_ + 1, kind});
    count_ = 0;
    out_.push(0);
  }

  void key(ByteView name) {
    const size_t start = out_.size();
    appendString(name);
    members_.push_back({start, out_.size(), fingerprint(name)});
  }

  void close();

  // Appends the items so far, which are whole, to `to`, and starts afresh.
  void moveTo(Buffer& to);
  void discard();

 private:
  struct Container {
    // The offset of the one byte that is reserved for the container's head.
    size_t start;
    uint64_t countOutside;
    Kind kind;
  };

  struct Member {
    size_t start;
    size_t keyEnd;
    uint64_t fingerprint;
  };

  // Most strings are so short that a call to copy them would cost more than the rest of their way.
  CBORSEEK_INLINE void appendString(ByteView content) {
    const size_t size = content.size();
    if (size < 4 || size > 16) return appendText(out_, asText(content));
    uint8_t* const to = out_.extend(1 + size) + 1;
    to[-1] = initialByte(Kind::Text, static_cast<uint8_t>(size));
    const size_t inner = size >= 8 ? 4 : 0;
    for (const size_t at : {size_t{0}, inner, size - 4 - inner, size - 4})
      store(to + at, load<uint32_t>(&content[at]));
  }

  static uint64_t fingerprint(ByteView name) {
    const size_t size = name.size();
    if (size >= 8) return load<uint64_t>(name.data()) * 31 + load<uint64_t>(&name[size - 8]) + size;
    uint64_t packed = size;
    for (const uint8_t byte : name) packed = packed << 8 | byte;
    return packed;
  }

  bool mayRepeat(std::span<const Member> members) const;
  // Returns the number of members that are left.
  uint64_t dropRepeats(std::span<const Member> members);
  std::string_view keyOf(const Member& member) const {
    return asText(out_.view().subspan(member.start, member.keyEnd - member.start));
  }

  Buffer out_;
  std::vector<Container> open_;
  // The members of every open map.
  std::vector<Member> members_;
  // The values in the innermost open container.
  uint64_t count_ = 0;
};

}  // namespace cborseek::json
