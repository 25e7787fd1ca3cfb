#include "index/stripe/packing.hpp"

#include "cbor/wire/tags.hpp"
#include "index/stripe/hash.hpp"

namespace cborseek {
namespace {

constexpr size_t kHashSize = sizeof(uint64_t);

}  // namespace

void appendOwnHash(Buffer& out) { out.appendLittle(xxh64(out.view()), kHashSize); }

ByteView beforeOwnHash(ByteView packed) {
  Unpacker::require(packed.size() >= kHashSize);
  const ByteView body = packed.first(packed.size() - kHashSize);
  Unpacker::require(xxh64(body) == load<uint64_t>(&packed[body.size()]));
  return body;
}

ByteView Unpacker::bytes() {
  const Head head = next();
  require(head.isDefinite(Kind::Bytes));
  const ByteView content = resolver_->reader().read(offset_, head.argument);
  offset_ += head.argument;
  return content;
}

Scalar Unpacker::scalar() {
  constexpr uint64_t kLongestShortText = 23;
  if (isAtCount()) return Scalar::integer(count(), false);
  if (left() > kLongestShortText && isShortText(packed_[offset_])) {
    const ByteView text = packed_.subspan(offset_ + 1, packed_[offset_] - kEmptyText);
    offset_ += 1 + text.size();
    return Scalar::text(text);
  }
  const uint64_t start = offset_;
  Head head = next();
  if (head.kind == Kind::Tag && head.argument <= tag::kNegativeBignum) head = next();
  require(head.kind != Kind::Tag && !head.isContainer() && !head.indefinite);
  const Scalar value = readScalar(*resolver_, resolver_->resolve({start}));
  require(value.type != Scalar::Type::Other);
  if (head.isString()) offset_ += head.argument;
  return value;
}

void Unpacker::failDamaged() { throw Error(code::kBadIndex, "an extension of it is damaged"); }

}  // namespace cborseek
