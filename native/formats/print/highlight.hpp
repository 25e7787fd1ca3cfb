#pragma once

#include "formats/print/text.hpp"
#include "query/pattern.hpp"

namespace cborseek::print {

// As `appendEscaped`, with the matches of a pattern, which may be null, marked for a terminal.
bool appendHighlighted(Buffer& out, ByteView text, Escaping escaping, const Pattern* pattern);

}  // namespace cborseek::print
