#pragma once

#include "cbor/resolve/value.hpp"
#include "cbor/wire/tags.hpp"

namespace cborseek {

// The type that a cursor reports. Stripes store their numbers.
enum class ValueType : uint8_t {
  Integer,
  Float,
  Text,
  Bytes,
  Array,
  Map,
  Boolean,
  Null,
  Undefined,
  Simple,
  Tag
};

inline ValueType valueTypeOf(const Value& value) {
  switch (value.kind) {
    case Kind::Unsigned:
    case Kind::Negative: return ValueType::Integer;
    case Kind::Float: return ValueType::Float;
    case Kind::Text: return ValueType::Text;
    case Kind::Bytes: return ValueType::Bytes;
    case Kind::Array: return ValueType::Array;
    case Kind::Map: return ValueType::Map;
    case Kind::Tag:
      return value.isTag(tag::kBignum) || value.isTag(tag::kNegativeBignum) ? ValueType::Integer
                                                                            : ValueType::Tag;
    case Kind::Simple: break;
  }
  if (value.argument == simple::kFalse || value.argument == simple::kTrue)
    return ValueType::Boolean;
  if (value.argument == simple::kNull) return ValueType::Null;
  return value.argument == simple::kUndefined ? ValueType::Undefined : ValueType::Simple;
}

}  // namespace cborseek
