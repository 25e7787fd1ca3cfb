// What the extensions of docs/internals/summaries.md share: CBOR heads, then a hash of them all.
#pragma once

#include "cbor/value/scalar.hpp"

namespace cborseek {

inline void appendCount(Buffer& out, uint64_t count) { appendHead(out, Kind::Unsigned, count); }

// Ends an extension with the hash of its bytes so far.
void appendOwnHash(Buffer& out);
inline uint64_t ownHashOf(ByteView packed) { return load<uint64_t>(packed.last(8).data()); }

// Reads an extension from its start. Every call throws `ERR_BAD_INDEX`, or the error of a bad head,
// unless the bytes are as it expects.
class Unpacker {
 public:
  // Checks the hash at the end. Borrows `packed`.
  explicit Unpacker(ByteView packed);

  uint64_t count(uint64_t most = UINT64_MAX) {
    const Head head = next();
    require(head.kind == Kind::Unsigned && head.argument <= most);
    return head.argument;
  }
  bool atBytes() { return readHead(resolver_->reader(), offset_).kind == Kind::Bytes; }
  ByteView bytes();
  // A value in its normal form.
  OwnedScalar scalar();

  uint64_t offset() const { return offset_; }
  bool done() { return offset_ == resolver_->reader().end(); }
  static void require(bool holds) {
    if (!holds) [[unlikely]]
      failDamaged();
  }

 private:
  [[noreturn]] static void failDamaged();

  Head next() {
    const Head head = readHead(resolver_->reader(), offset_);
    offset_ += head.size;
    return head;
  }

  BytesResolver resolver_;
  uint64_t offset_ = 0;
};

}  // namespace cborseek
