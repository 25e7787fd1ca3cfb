// Reads and joins the maps that the converters have made, whose keys are all text.
#pragma once

#include "cbor/wire/skipper.hpp"

namespace cborseek::json {

struct Member {
  std::string_view name;
  // One encoded item.
  ByteView value;

  // The value's content, if it is text.
  std::optional<std::string_view> text() const;
};

// Views of `map`.
std::vector<Member> membersOf(ByteView map);

// Appends one map with the members of both. Those of `record` keep their names, and one of
// `envelope` that has the same name gets `container_` before it.
void appendEnveloped(Buffer& out, std::span<const Member> envelope, ByteView record);

}  // namespace cborseek::json
