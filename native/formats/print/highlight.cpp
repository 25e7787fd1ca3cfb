#include "formats/print/highlight.hpp"

namespace cborseek::print {

bool appendHighlighted(Buffer& out, ByteView text, Escaping escaping, const Pattern* pattern) {
  // Each search may go through all the rest of the text.
  constexpr size_t kMostMarks = 100;
  size_t done = 0;
  if (pattern != nullptr && utf8::isValid(text)) {
    for (const Span match : pattern->find(text, kMostMarks)) {
      appendEscaped(out, text.subspan(done, match.begin - done), escaping);
      out.append("\x1b[1;31m");
      appendEscaped(out, text.subspan(match.begin, match.size()), escaping);
      out.append("\x1b[0m");
      done = match.end;
    }
  }
  return appendEscaped(out, text.subspan(done), escaping);
}

}  // namespace cborseek::print
