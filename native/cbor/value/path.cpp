#include "cbor/value/path.hpp"

#include <charconv>

#include "base/error.hpp"
#include "base/limits.hpp"

namespace cborseek {

Path::Path(std::string_view text) : dotted_(!text.starts_with('/')) {
  if (text.empty()) return;
  const char separator = dotted_ ? '.' : '/';
  segments_.emplace_back();
  for (size_t at = dotted_ ? 0 : 1; at < text.size(); ++at) {
    char character = text[at];
    if (character == separator) {
      segments_.push_back({text_.size() + 1, text_.size() + 1});
    } else {
      ++segments_.back().end;
    }
    if (character == '~' && !dotted_) {
      const std::string_view escape = text.substr(++at, 1);
      if (escape != "0" && escape != "1") {
        throw Error(code::kInvalidArgument, "in a JSON Pointer, `~` must be followed by 0 or 1");
      }
      character = escape == "0" ? '~' : '/';
    }
    text_ += character;
  }
  if (size() > kDepthCeiling) {
    throw Error(code::kLimit,
                "a path has more than " + std::to_string(kDepthCeiling) + " segments");
  }
}

std::optional<int64_t> Path::number(size_t segment) const {
  const std::string_view digits = name(segment, segment + 1);
  int64_t value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return std::to_string(value) == digits ? std::optional(value) : std::nullopt;
}

}  // namespace cborseek
