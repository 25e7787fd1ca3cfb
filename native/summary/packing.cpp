#include "summary/packing.hpp"

#include "summary/hash.hpp"

namespace cborseek {
namespace {

constexpr size_t kHashSize = sizeof(uint64_t);

ByteView beforeOwnHash(ByteView packed) {
  Unpacker::require(packed.size() >= kHashSize);
  const ByteView body = packed.first(packed.size() - kHashSize);
  Unpacker::require(xxh64(body) == load<uint64_t>(&packed[body.size()]));
  return body;
}

}  // namespace

void appendOwnHash(Buffer& out) { out.appendLittle(xxh64(out.view()), kHashSize); }

Unpacker::Unpacker(ByteView packed) : source_(beforeOwnHash(packed)), in_(source_) {}

ByteView Unpacker::bytes() {
  const Head head = next();
  require(head.isDefinite(Kind::Bytes));
  const ByteView content = in_.read(offset_, head.argument);
  offset_ += head.argument;
  return content;
}

void Unpacker::failDamaged() { throw Error(code::kBadIndex, "an extension of it is damaged"); }

}  // namespace cborseek
