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
  // Mirrors `Native.Spelling`: how text is written anew, so that RE2 sees it as JavaScript does.
  enum Spelling : uint8_t {
    // A character past U+FFFF becomes its two surrogates.
    CodeUnits = 1,
    // Each line terminator gets a line feed on both sides.
    LineEnds = 2,
    // U+017F and U+212A become `s` and `k`.
    AsciiFolds = 4,
  };

  // Throws `ERR_LIMIT` if it is too large. Any `wideSource` is for text beyond ASCII, and is
  // compiled only if such text comes, since Unicode's classes take milliseconds.
  explicit Pattern(const std::string& source, unsigned spellings = 0, std::string wideSource = {});
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern();

  bool matches(ByteView text) const;
  // What its group takes in each of the first matches, for a pattern that has no spellings.
  std::vector<Span> find(ByteView text, size_t most) const;

  // Text that matches holds one of these, unless there are none.
  std::vector<std::string> needles;
  // Whether their ASCII letters may be in either case.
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
