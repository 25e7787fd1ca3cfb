// The one reader of whole C-BSON values. Importing keeps the CBOR, and decoding puts it on the
// tape.
#pragma once

#include "base/limits.hpp"
#include "formats/cbson/names.hpp"

namespace cborseek::cbson {

// What CBOR lacks is written as tag 27 around `[name, parts...]`. lib/formats/cbson/decode.ts reads
// those.
enum class Form : uint8_t {
  // Only an ObjectId and a binary subtype are named. A decimal is tag 4.
  Log,
  // Decimals are named too, since tag 4 has no negative zero.
  Values,
  // Like `Values`, and also names the int64s, doubles and coordinates whose type JavaScript would
  // lose.
  StoredTypes,
};

struct Conversion {
  Form form = Form::Log;
  Limits limits;
  // Leaves text unchecked, for a reader that replaces what is invalid.
  bool allowInvalidUtf8 = false;
};

// The most levels that the CBOR of a scalar has: a tag, its array, and a map or a bignum.
inline constexpr uint32_t kScalarDepth = 3;

// Throws `ERR_LIMIT` for a value of more than `maxItemBytes`.
void requireWithin(const Limits& limits, Span value);

// Finds an id that a document has twice, in constant time for each field.
class SeenIds {
 public:
  void startDocument(const Names& names) {
    ++document_;
    lastSeenIn_.resize(names.idLimit());
  }
  // Returns whether the id is new in this document. `id` must be in the dictionary.
  bool add(uint16_t id) { return std::exchange(lastSeenIn_[id], document_) != document_; }

 private:
  std::vector<uint64_t> lastSeenIn_;
  uint64_t document_ = 0;
};

// A dictionary, with the memory that conversions under it reuse.
struct Codec {
  // Checks all of a value and appends it as one CBOR item. Returns whether any part is named.
  bool toCbor(Reader& in, const Element& value, const Conversion& conversion, Buffer& out);

  Names names;
  SeenIds seen;
};

}  // namespace cborseek::cbson
