#pragma once

#include <optional>
#include <string>

#include "storage/reader.hpp"

namespace cborseek {

// Throws `ERR_NOT_CBOR` for JSON, plain text or gzip, which would otherwise pass for a torn or
// damaged log. It refuses nothing that starts with a map, an array or a tag that we read.
void refuseMistakenFormat(Reader& in, uint64_t begin);

// Returns whether input that begins with `start` is text, not CBOR. Returns nothing if more input
// is needed to decide.
std::optional<bool> startsText(ByteView start, bool hasEnded);

// Names a format that we do not read, by its first bytes, with a command that converts it.
std::optional<std::string> adviceOnFormat(ByteView start);

}  // namespace cborseek
