#pragma once

#include "storage/reader.hpp"

namespace cborseek {

// Throws `ERR_DAMAGED` if the bytes end with a frame whose checksums their data fails. Linear in
// them if they have checksums, and else constant.
void requireSound(ByteView bytes, uint64_t begin = 0);

// As `requireSound`, but the frame may also be that of the last of several joined logs.
void requireSoundLog(ByteView bytes);

}  // namespace cborseek
