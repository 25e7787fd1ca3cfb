#include "read/follow.hpp"

#include "cbor/value/scalar.hpp"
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

  return path.tryKeys(
      first,
      [&](std::string_view name, size_t next) -> std::optional<Place> {
        if (container.kind != Kind::Map) return {};
        appendText(key, name);
        return tryKey(next);
      },
      [&](int64_t number, size_t next) {
        appendScalar(key, Scalar::signedInteger(number));
        return tryKey(next);
      });
}

}  // namespace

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
