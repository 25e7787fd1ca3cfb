#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/buffer.hpp"

namespace re2 {
class RE2;
}

namespace cborseek {

// A regular expression, which runs in time linear in the text. lib/query/pattern writes it in
// RE2's syntax, and works out the rest. Shared between threads.
class Pattern {
 public:
  // How text is rewritten so that RE2 matches it as JavaScript would.
  enum Spelling : uint8_t {
    // A character past U+FFFF becomes its two surrogates.
    CodeUnits = 1,
    // Each line terminator gets a line feed on both sides.
    LineEnds = 2,
    // U+017F and U+212A become `s` and `k`.
    AsciiFolds = 4,
  };

  // Throws `ERR_LIMIT` if the pattern is too large. `wideSource`, if given, is used for non-ASCII
  // text, and is compiled on first use, since Unicode classes take milliseconds to compile.
  explicit Pattern(const std::string& source, unsigned spellings = 0, std::string wideSource = {});
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern();

  bool matches(ByteView text) const;
  // Returns the span of the capture group in each of the first `most` matches. The pattern must
  // have no spellings.
  std::vector<Span> find(ByteView text, size_t most) const;

  // Any matching text contains one of these strings. An empty list rules nothing out.
  std::vector<std::string> needles;
  // Whether the needles' ASCII letters match in either case.
  bool foldsCase = false;
  // For each way to match: text whose words are all among those of the text that matches.
  std::vector<std::string> phrases;

 private:
  std::unique_ptr<const re2::RE2> program_;
  unsigned spellings_;
  std::string wideSource_;
  mutable std::once_flag wideCompiled_;
  mutable std::unique_ptr<const re2::RE2> wideProgram_;
};

}  // namespace cborseek
