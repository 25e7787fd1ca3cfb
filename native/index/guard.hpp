// An atomic append writes a guard in place of its first bytes, and commits by writing those bytes.
// To any CBOR reader the guard starts a byte string that never ends, so nothing after it is a
// record. Unlike a file beside the log, it goes with the log when that is renamed, copied or piped.
#pragma once

#include "storage/reader.hpp"

namespace cborseek {

inline constexpr std::string_view kGuard{"\x5b\0pending", 9};

// Whether the guard stands at `offset`, or as much of it as the data has room for.
inline bool startsGuard(Reader& in, uint64_t offset) {
  if (offset >= in.end() || in.byte(offset) != asBytes(kGuard)[0]) return false;
  const uint64_t length = std::min<uint64_t>(in.end() - offset, kGuard.size());
  return kGuard.starts_with(asText(in.read(offset, length)));
}

}  // namespace cborseek
