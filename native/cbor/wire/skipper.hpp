#pragma once

#include <vector>

#include "cbor/wire/head.hpp"

namespace cborseek {

// The heads whose content a skip could not vouch for: every tag, and text that it did not see to be
// UTF-8. It keeps the first `kMost`, which is all of those that start in as many bytes.
class Suspects {
 public:
  static constexpr size_t kMost = size_t{32} << 10;

  void add(uint64_t offset) {
    if (!full()) offsets_.push_back(offset);
  }
  void clear() { offsets_.clear(); }
  bool full() const { return offsets_.size() == kMost; }
  std::span<const uint64_t> offsets() const { return offsets_; }

 private:
  std::vector<uint64_t> offsets_;
};

// The one skipper. It checks that items are well-formed, and not their UTF-8 or the content of
// their tags. Definite containers only add to a count of pending items, so it never recurses. It
// can stop between any two heads and go on later, also over a longer source.
class Skipper {
 public:
  explicit Skipper(uint64_t offset, uint64_t items = 1) : offset_(offset), pending_(items) {}

  // Skips heads that start before `stop`. Returns whether all the items are behind it; if not, it
  // has reached `stop` or the reader's end.
  bool advance(Reader& in, uint64_t stop = UINT64_MAX);

  // As `advance`, but it also looks at text on the way, and adds to `suspects`.
  bool inspect(Reader& in, Suspects& suspects, uint64_t stop = UINT64_MAX);

  // As `advance`, but the end of the data is `ERR_TRUNCATED`. Returns the offset after the items.
  uint64_t finish(Reader& in);

  // Stands in for the container at `offset()`, whose last `items` items start at `rest`.
  void leap(uint64_t rest, uint64_t items) {
    offset_ = rest;
    pending_ = pending_ - 1 + items;
  }

  // Unless `beforeHead()`, takes the next byte: it closes an indefinite-length item, or starts an
  // entry of it.
  void resume(uint8_t initial);

  uint64_t offset() const { return offset_; }
  // A lower bound on the offset at which the items end.
  uint64_t leastEnd() const { return offset_ + pending_; }
  bool beforeHead() const { return pending_ != 0; }
  bool sawTag() const { return sawTag_; }

 private:
  // An indefinite-length item whose break is still to come.
  struct Unclosed {
    Kind kind;
    uint64_t pendingOutside;
  };

  template <bool Inspect>
  bool walk(Reader& in, uint64_t stop, Suspects* suspects);
  template <bool Inspect>
  void run(ByteView bytes, uint64_t heads, Suspects* suspects);
  void open(Kind kind);

  uint64_t offset_;
  uint64_t pending_;
  std::vector<Unclosed> unclosed_;
  bool sawTag_ = false;
};

// The offset after `items` items. Linear in their heads.
inline uint64_t skip(Reader& in, uint64_t offset, uint64_t items = 1) {
  return Skipper(offset, items).finish(in);
}

// The offset after a number, a simple value or a definite string, with no call. 0 for other items.
CBORSEEK_INLINE uint64_t skipScalar(Reader& in, uint64_t offset) {
  const Head head = readHead(in, offset);
  if (head.isContainer() || head.kind == Kind::Tag || head.indefinite) return 0;
  const uint64_t content = head.isString() ? head.argument : 0;
  in.require(offset + head.size, content);
  return offset + head.size + content;
}

// Calls `visit(offset, head)` for each head that starts in `span`, whatever it is nested in, and
// returns where the next one starts.
template <class Visit>
uint64_t forEachHead(Reader& in, Span span, Visit visit) {
  uint64_t offset = span.begin;
  while (offset < span.end) {
    if (in.byte(offset) == kBreak) {
      ++offset;
      continue;
    }
    const Head head = readHead(in, offset);
    const uint64_t content = head.isString() ? head.argument : 0;
    in.require(offset + head.size, content);
    visit(offset, head);
    offset += head.size + content;
  }
  return offset;
}

// Appends the content of the indefinite-length string whose first chunk is at `offset`, and returns
// the offset after its break.
uint64_t joinChunks(Reader& in, uint64_t offset, Kind kind, Buffer& out);

}  // namespace cborseek
