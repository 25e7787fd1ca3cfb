// Filters of the words in each block's text. docs/internals/summaries.md gives their bytes.
#pragma once

#include "index/summary/hash.hpp"
#include "index/summary/rows.hpp"

namespace cborseek {

inline constexpr uint64_t kWordsVersion = 1;
// Two extensions for each path: the list of its groups, and their rows.
inline constexpr std::string_view kWordGroupsPrefix = "words:";
inline constexpr std::string_view kWordRowsPrefix = "wordRows:";
inline std::string wordGroupsName(std::string_view path) {
  return std::string(kWordGroupsPrefix) += path;
}
inline std::string wordRowsName(std::string_view path) {
  return std::string(kWordRowsPrefix) += path;
}

constexpr bool isWordByte(uint8_t byte) {
  return ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || (byte >= '0' && byte <= '9') ||
         byte == '_';
}

// Calls `take(hash)` for each run of ASCII letters, digits and `_`, whatever its case. Any other
// character ends one, so that no table of Unicode is part of the format.
template <class Take>
void forEachWord(ByteView text, Buffer& scratch, Take take) {
  for (size_t at = 0; at < text.size(); ++at) {
    scratch.clear();
    for (; at < text.size() && isWordByte(text[at]); ++at) scratch.push(text[at] | 0x20);
    if (!scratch.empty()) take(xxh64(scratch.view()));
  }
}

// Blocks whose filters are equally long, and share their rows.
struct WordGroup {
  uint64_t blocks = 0;
  uint64_t lines = 0;
  // A bit for each block: whose filter says nothing, and which has numbers.
  uint64_t unknown = 0;
  uint64_t numbered = 0;
};

void appendWordGroup(Buffer& out, const WordGroup& group);
// Nothing if the list is damaged, or describes more blocks than there are.
std::optional<std::vector<WordGroup>> unpackWordGroups(ByteView packed, uint64_t blocks);

}  // namespace cborseek
