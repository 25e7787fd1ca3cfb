#pragma once

#include "base/buffer.hpp"

namespace cborseek::json {

// A longer line takes several records, so that one that never ends cannot use up the memory.
inline constexpr size_t kMaxTextBytes = size_t{16} << 20;

// As much of the start of `line` as one record takes. It ends between characters.
ByteView firstText(ByteView line);

// `text` with U+FFFD for whatever is not UTF-8.
Buffer withReplacements(ByteView text);

// Appends `{ text }`. What is not UTF-8 becomes U+FFFD there, and `bytes` then has the original.
// With `isLive`, `time` comes first, and has the present time in milliseconds since 1970.
void appendTextRecord(Buffer& out, ByteView text, bool isLive);

}  // namespace cborseek::json
