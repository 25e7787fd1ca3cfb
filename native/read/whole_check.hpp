#pragma once

#include "storage/reader.hpp"

namespace cborseek {

// Throws `ERR_DAMAGED` if `bytes` end with a frame and the data fails that frame's checksums. Takes
// linear time if there are checksums, and constant time otherwise.
void requireSound(ByteView bytes, uint64_t begin = 0);

// As `requireSound`, but the frame may also be that of the last of several joined logs.
void requireSoundLog(ByteView bytes);

}  // namespace cborseek
