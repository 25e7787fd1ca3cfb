#include "cbor/value/equal_keys.hpp"

#include "base/xxh3.hpp"
#include "cbor/resolve/children.hpp"
#include "cbor/value/scalar.hpp"
#include "cbor/wire/tags.hpp"

namespace cborseek {
namespace {

struct HashedKey {
  uint64_t hash;
  uint64_t offset;

  auto operator<=>(const HashedKey&) const = default;
};

void reportEqual(Resolver& resolver, std::vector<HashedKey>& keys, const EqualKeyVisitor& visit) {
  const auto keyAt = [&](uint64_t offset) { return resolver.key(offset); };
  std::ranges::sort(keys);
  for (size_t k = 1; k < keys.size(); ++k) {
    if (keys[k].hash != keys[k - 1].hash) continue;
    const std::string earlier = comparableKey(keyAt(keys[k - 1].offset));
    if (const Key key = keyAt(keys[k].offset); comparableKey(key) == earlier)
      visit(key, keys[k].offset);
  }
}

}  // namespace

std::string comparableKey(Key key) {
  if (key.isNamed()) return std::string(asText(key.encoded()));
  BytesResolver resolver(key.encoded());
  const Value value = resolver->resolve({});
  const bool isNumber =
      value.kind == Kind::Float || value.isTag(tag::kBignum) || value.isTag(tag::kNegativeBignum);
  const Scalar number = isNumber ? readScalar(*resolver, value) : Scalar();
  Buffer normal;
  if (number.type == Scalar::Type::Number) appendScalar(normal, number);
  return std::string(asText(normal.empty() ? key.encoded() : normal.view()));
}

uint64_t findEqualKeys(Resolver& resolver, Place place, const EqualKeyVisitor& visit) {
  const Value value = resolver.resolve(place);
  if (value.end != 0) return value.end;
  if (value.isString()) return skip(resolver.reader(), place);
  const Resolver::Level level(resolver, value.head);
  if (value.kind == Kind::Tag) return findEqualKeys(resolver, {value.body}, visit);

  std::vector<HashedKey> keys;
  Children entries(resolver, value);
  while (entries.next()) {
    // A shared list of keys never has duplicates.
    if (value.kind == Kind::Map && value.keys == nullptr) {
      const uint64_t offset = entries.offset();
      const Key key = entries.key();
      keys.push_back({xxh3(key.isNamed() ? key.encoded() : asBytes(comparableKey(key))), offset});
    }
    entries.pass(findEqualKeys(resolver, entries.value(), visit));
  }
  reportEqual(resolver, keys, visit);
  return entries.offset();
}

}  // namespace cborseek
