#include "read/follow.hpp"

#include <charconv>

#include "cbor/wire/skipper.hpp"

namespace cborseek {
namespace {

std::optional<Place> elementAt(Navigator& navigator, const Value& array, const Head& position) {
  if (position.kind == Kind::Unsigned) return navigator.element(array, position.argument);
  if (position.kind != Kind::Negative) return {};
  const uint64_t length = navigator.length(array);
  return position.argument < length ? navigator.element(array, length - 1 - position.argument)
                                    : std::nullopt;
}

std::optional<Place> stepInto(Navigator& navigator, const Value& container, Key key) {
  if (container.kind == Kind::Map) return navigator.member(container, key);
  if (container.kind != Kind::Array) return {};
  const MemorySource source(key.encoded());
  Reader in(source);
  return elementAt(navigator, container, readHead(in, 0));
}

std::optional<Place> followFrom(Navigator& navigator, Place from, const Path& path, size_t first) {
  if (first == path.size()) return from;
  const Resolver::Level level(navigator.resolver(), from.offset);
  const Value container = navigator.open(from);

  Buffer key;
  const auto tryKey = [&](size_t next) -> std::optional<Place> {
    const std::optional<Place> child = stepInto(navigator, container, Key(key.view()));
    key.clear();
    return child ? followFrom(navigator, *child, path, next) : std::nullopt;
  };

  if (container.kind == Kind::Map) {
    for (size_t last = path.dotted() ? path.size() : first + 1; last > first; --last) {
      appendText(key, path.name(first, last));
      if (const std::optional<Place> found = tryKey(last)) return found;
    }
  }
  const std::optional<int64_t> number = path.number(first);
  if (!number) return {};
  if (*number >= 0) appendHead(key, Kind::Unsigned, static_cast<uint64_t>(*number));
  else appendHead(key, Kind::Negative, static_cast<uint64_t>(-1 - *number));
  return tryKey(first + 1);
}

}  // namespace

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

std::optional<Place> step(Navigator& navigator, Place from, Key key) {
  return stepInto(navigator, navigator.open(from), key);
}

std::optional<Place> follow(Navigator& navigator, Place from, ByteView steps) {
  const MemorySource source(steps);
  Reader in(source);
  std::optional<Place> place = from;
  for (uint64_t at = 0; place && at < steps.size();) {
    const unsigned shortText = steps[at] - unsigned{initialByte(Kind::Text, 0)};
    const uint64_t size = shortText < 24 ? 1 + shortText : skip(in, at) - at;
    const ByteView encoded = steps.subspan(at, std::min(size, steps.size() - at));
    place =
        step(navigator, *place, shortText < 24 ? Key(encoded, Key::Type::Text, 1) : Key(encoded));
    at += size;
  }
  return place;
}

std::optional<Place> follow(Navigator& navigator, Place from, const Path& path) {
  return followFrom(navigator, from, path, 0);
}

}  // namespace cborseek
