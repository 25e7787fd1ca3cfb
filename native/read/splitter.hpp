#pragma once

#include "cbor/resolve/resolver.hpp"
#include "cbor/wire/skipper.hpp"
#include "index/sums.hpp"
#include "read/withheld_zeros.hpp"

namespace cborseek {

// Finds the items of a CBOR sequence that arrives in chunks. It holds only the bytes of items not
// yet taken, and looks at each head once, however the chunks fall. A frame is not an item,
// and throws `ERR_DAMAGED` if its checksums show that those before it were wrong.
class Splitter {
 public:
  explicit Splitter(const Limits& limits) : limits_(limits), skipper_(0) {}

  // Treats the stream as a stored log, in which zeros may be a hole (holes.hpp). Only a final frame
  // proves that they are data, so the zeros and what follows are held back. A hole throws
  // `ERR_TRUNCATED` if it ends the stream, and `ERR_DAMAGED` otherwise.
  void watchForHoles() { watchesForHoles_ = true; }
  bool endedInHole() const { return endedInHole_; }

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
  // Whether an offset has enough zeros for a hole, judging by the bytes received so far.
  enum class Zeros : uint8_t { TooFew, Unknown, Enough };

  bool hasEnded() const { return closed_ && !withheld_; }
  bool suspectsHoles() const { return watchesForHoles_ && !vouched_ && !doubt_; }
  void hold(ByteView chunk);
  std::optional<Span> nextItem();
  std::optional<Span> nextHeldItem();
  std::optional<Span> passUncommitted();
  void passFrame(Span frame);
  bool dropPieces();
  bool waitsForZerosAt(uint64_t offset);
  Zeros zerosAt(uint64_t offset);
  bool settleZeros();

  Limits limits_;
  // Checksums the data since the last frame. That data starts at `dataBegin_`.
  PageSummer summer_{0};
  uint64_t dataBegin_ = 0;
  Buffer held_;
  // The offsets in the stream of `held_`, and of the next item.
  uint64_t origin_ = 0;
  uint64_t start_ = 0;
  uint64_t count_ = 0;
  // Bytes of the frame at `start_` that are left out of `held_`: in all, and still to come.
  uint64_t dropped_ = 0;
  uint64_t toDrop_ = 0;
  bool closed_ = false;
  // Whether the rest of the stream is an atomic append that was not committed.
  bool isGuarded_ = false;
  Skipper skipper_;
  Definitions definitions_;
  std::unique_ptr<MemorySource> source_;
  std::unique_ptr<Resolver> resolver_;

  bool watchesForHoles_ = false;
  // Whether zeros in place of the next item may be a hole.
  bool mayMeetHole_ = true;
  // The bytes that follow `held_`, and whether they are now being passed on.
  std::unique_ptr<WithheldZeros> withheld_;
  bool releasing_ = false;
  // Whether the stream is known to end with a frame.
  bool vouched_ = false;
  // Zeros that were released because too much data followed. A frame must still confirm them.
  std::optional<Span> doubt_;
  bool endedInHole_ = false;
};

}  // namespace cborseek
