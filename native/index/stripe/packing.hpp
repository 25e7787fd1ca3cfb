// What the formats of docs/internals/stripes.md share: CBOR heads, one after another.
#pragma once

#include "cbor/value/scalar.hpp"

namespace cborseek {

inline void appendCount(Buffer& out, uint64_t count) { appendHead(out, Kind::Unsigned, count); }

// Ends an extension with the hash of its bytes so far.
void appendOwnHash(Buffer& out);
inline uint64_t ownHashOf(ByteView packed) { return load<uint64_t>(packed.last(8).data()); }
// Returns the bytes before the closing hash. Throws `ERR_BAD_INDEX` if the hash is wrong.
ByteView beforeOwnHash(ByteView packed);

// Reads a sequence of CBOR heads. Every call throws `ERR_BAD_INDEX`, or the error of a bad head, if
// the bytes are not what the call expects.
class Unpacker {
 public:
  // Borrows `packed`.
  explicit Unpacker(ByteView packed) : packed_(packed), resolver_(packed) {}

  CBORSEEK_INLINE uint64_t count(uint64_t most = UINT64_MAX) {
    const Head head = isAtCount() ? pass(parseHead(packed_.data() + offset_, offset_)) : next();
    require(head.kind == Kind::Unsigned && head.argument <= most);
    return head.argument;
  }
  template <class Enum>
  Enum choice(Enum last) {
    return static_cast<Enum>(count(static_cast<uint64_t>(last)));
  }
  bool atBytes() { return readHead(resolver_->reader(), offset_).kind == Kind::Bytes; }
  ByteView bytes();
  // A value in its normal form. It views the packed bytes.
  Scalar scalar();

  uint64_t left() const { return packed_.size() - offset_; }
  bool done() const { return left() == 0; }
  static void require(bool holds) {
    if (!holds) [[unlikely]]
      failDamaged();
  }

 private:
  [[noreturn]] static void failDamaged();

  // Whether the next item is a plain count. Nearly all are, and they need none of a reader's
  // checks.
  CBORSEEK_INLINE bool isAtCount() const {
    return left() >= kMaxHeadSize && packed_[offset_] < initialByte(Kind::Unsigned, 28);
  }
  CBORSEEK_INLINE Head pass(Head head) {
    offset_ += head.size;
    return head;
  }
  Head next() { return pass(readHead(resolver_->reader(), offset_)); }

  ByteView packed_;
  BytesResolver resolver_;
  uint64_t offset_ = 0;
};

}  // namespace cborseek
