#include "base/search.hpp"

#include <vector>

namespace cborseek {

bool containsText(std::string_view text, std::string_view needle) {
  constexpr size_t kShortNeedle = 64;
  if (needle.size() <= kShortNeedle) return text.find(needle) != std::string_view::npos;
  if (text.find(needle.substr(0, kShortNeedle)) == std::string_view::npos) return false;
  if (needle.size() > text.size()) return false;

  // Knuth, Morris and Pratt: the longest border of each prefix.
  std::vector<size_t> borders(needle.size());
  const auto extend = [&](size_t matched, char next) {
    while (matched != 0 && needle[matched] != next) matched = borders[matched - 1];
    return needle[matched] == next ? matched + 1 : 0;
  };
  for (size_t at = 1; at < needle.size(); ++at) borders[at] = extend(borders[at - 1], needle[at]);
  size_t matched = 0;
  for (size_t at = 0; at < text.size() && matched != needle.size(); ++at)
    matched = extend(matched, text[at]);
  return matched == needle.size();
}

}  // namespace cborseek
