// The readers of times, levels and numbers, standard tags and the rewriter, on any text and any
// items.
#include "cbor/value/equal_keys.hpp"
#include "cbor/value/levels.hpp"
#include "cbor/value/value_rules.hpp"
#include "cbor/wire/skipper.hpp"
#include "formats/cbor/rewriter.hpp"
#include "query/groups/message_pattern.hpp"
#include "support.hpp"

namespace cborseek::fuzz {
namespace {

// A value reads the same from its normal form, and sorts one way against the one before.
void checkScalar(const Scalar& value, OwnedScalar& last) {
  if (value.type == Scalar::Type::Other) return;
  require(order(value, last.view()) == (0 <=> order(last.view(), value)));
  last = OwnedScalar(value);
  if (const std::optional<Instant> time =
          TimeRules({}, {{-1'000'000'000'000, 3600}, {0, 0}}).instantOf(value))
    require(Instant::fromSeconds(time->toSeconds()) == time);
  if (value.type == Scalar::Type::Instant) return;
  Buffer normal;
  appendScalar(normal, value);
  BytesResolver again(normal.view());
  const Scalar read = readScalar(*again, again->resolve({}));
  require(read.type == Scalar::Type::Other || std::is_eq(order(read, value)));
}

void checkText(ByteView text) {
  if (const std::optional<Level> level = levelNamed(asText(text)))
    require(levelNamed(nameOf(*level)) == level);
  if (const std::optional<Scalar> number = numberSpelledBy(asText(text)))
    require(number->type != Scalar::Type::Text);
  // A pattern has no digit left, so it is its own pattern.
  Buffer pattern;
  Buffer again;
  appendMessagePattern(pattern, text);
  BytesResolver resolver(pattern.view());
  appendMessagePattern(again, readScalar(*resolver, resolver->resolve({})).bytes);
  require(std::ranges::equal(pattern.view(), again.view()));
}

void checkItems(ByteView bytes) {
  BytesResolver resolver(bytes, kSmallLimits);
  OwnedScalar last;
  for (uint64_t at = 0; at < bytes.size();) {
    const uint64_t item = std::exchange(at, skip(resolver->reader(), at));
    resolver->enter(item);
    attempt([&] { checkScalar(readScalar(*resolver, resolver->resolve({item})), last); });
    attempt([&] { findEqualKeys(*resolver, {item}, [](Key /*key*/, uint64_t /*offset*/) {}); });
    Buffer out;
    resolver->enter(item);
    if (!attempt([&] { Rewriter(*resolver).write({item}, out); })) continue;
    BytesResolver rewritten(out.view(), kSmallLimits);
    require(skip(rewritten->reader(), 0) == out.size());
    attempt([&] {
      findEqualKeys(*rewritten, {}, [](Key /*key*/, uint64_t /*offset*/) { require(false); });
    });
  }
}

}  // namespace
}  // namespace cborseek::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace cborseek;
  OwnedScalar last;
  fuzz::checkScalar(Scalar::text({data, size}), last);
  fuzz::attempt([&] { fuzz::checkText({data, size}); });
  fuzz::attempt([&] { fuzz::checkItems({data, size}); });
  return 0;
}
