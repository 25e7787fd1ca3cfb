#pragma once

#include "cbor/resolve/resolver.hpp"

namespace cborseek {

// One operation of an RFC 6902 patch, which has the members that its type needs.
struct Operation {
  enum class Type : uint8_t { Add, Remove, Replace, Move, Copy, Test };

  Type type = Type::Test;
  // JSON Pointers.
  std::string path;
  std::string from;
  // The operation's value, as a self-contained CBOR item.
  Buffer value;

  bool hasFrom() const { return type == Type::Move || type == Type::Copy; }
  // Such as `move "/a" to "/b"`.
  std::string describe() const;
};

// Reads the operation at a place, and sets `end` to the offset after it. Throws `ERR_BAD_PATCH`.
Operation readOperation(Resolver& resolver, Place place, uint64_t& end);

// Text in quotes for a message, cut short if it is long.
std::string quotedBriefly(std::string_view text);

}  // namespace cborseek
