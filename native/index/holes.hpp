// A power loss can leave zeros where records were written, and each zero is a well-formed integer.
// In a log with no frame, the surrounding items decide whether zeros are data or such a hole.
#pragma once

#include "cbor/wire/head.hpp"

namespace cborseek {

// The shortest hole. A shorter run of zeros is always read as integers.
inline constexpr uint64_t kLeastHole = 32;

// `startsWithHole` looks at no more than this many bytes after the zeros.
inline constexpr uint64_t kHoleLookahead = 256;

// Whether zeros after an item of this kind are a hole. Among numbers and simple values they are
// not.
inline bool showsHole(Kind kind) { return kind >= Kind::Bytes && kind <= Kind::Tag; }

// Whether there are zeros enough for a hole at `offset`. Constant time.
bool mayBeHole(Reader& in, uint64_t offset);

// The first offset from `offset` on that holds no zero, or the end. Linear in the zeros.
uint64_t endOfZeros(Reader& in, uint64_t offset);

// Whether the data, which starts at `begin`, starts with a hole. Linear in the zeros.
bool startsWithHole(Reader& in, uint64_t begin);

// Whether the hole after an item also covers the item's last bytes.
bool holeReachesInto(Reader& in, Span item);

// The error for a hole that more data follows.
Error holeError(Span hole);

}  // namespace cborseek
