#pragma once

#include "cbor/resolve/resolver.hpp"
#include "cbor/wire/skipper.hpp"
#include "index/sums.hpp"

namespace cborseek {

// Finds the items of a CBOR sequence that arrives in chunks. It holds only the bytes of items not
// yet taken, and looks at each head once, however the chunks fall. A frame is not an item,
// and throws `ERR_DAMAGED` if its checksums show that those before it were wrong.
class Splitter {
 public:
  explicit Splitter(const Limits& limits) : limits_(limits), skipper_(0) {}

  // Invalidates the resolver.
  void push(ByteView chunk);
  void close() { closed_ = true; }

  // The offset of the next whole item, which `resolver()` has then entered. Once closed, it throws
  // `ERR_TRUNCATED` for a partial one.
  std::optional<uint64_t> next();
  Resolver& resolver() { return *resolver_; }
  // How many items `next` has given.
  uint64_t count() const { return count_; }

 private:
  std::optional<Span> nextItem();
  void passFrame(Span frame);

  Limits limits_;
  // Of the data since the last frame, which starts at `dataBegin_`.
  PageSummer summer_{0};
  uint64_t dataBegin_ = 0;
  Buffer held_;
  // The offsets in the stream of `held_`, and of the next item.
  uint64_t origin_ = 0;
  uint64_t start_ = 0;
  uint64_t count_ = 0;
  bool closed_ = false;
  Skipper skipper_;
  Definitions definitions_;
  std::unique_ptr<MemorySource> source_;
  std::unique_ptr<Resolver> resolver_;
};

}  // namespace cborseek
