// The core's readers of times and levels, for the facade's own needs.
#include "binding/call.hpp"
#include "query/run/request.hpp"

namespace cborseek::binding {
namespace {

// It leaves the registers alone, since a tape may be in the middle of being read.
Napi::Value readRfc3339(Call& call) {
  const std::optional<Instant> time = TimeText::readRfc3339(call.text(0));
  if (!time) return {};
  const uint32_t millis = time->nanos / 1'000'000;
  return Napi::Number::New(call.env(), static_cast<double>(time->seconds * 1000 + millis));
}

Napi::Value readTime(Call& call) {
  const std::string text = call.text(0);
  BytesResolver times(call.bytes(1));
  const TimeRules rules = valueRulesOf(Spec(*times)).times;
  const std::optional<Instant> instant =
      text.starts_with('@') ? rules.instantOf(Scalar::text(asBytes(text).subspan(1)))
                            : rules.spelledInstantOf(Scalar::text(asBytes(text)));
  if (!instant) return {};
  call.set(Register::A, instant->nanos);
  return Napi::Number::New(call.env(), static_cast<double>(instant->seconds));
}

Napi::Value likelyUnitOf(Call& call) {
  const std::optional<TimeUnit> unit = TimeRules::likelyUnitOf(call[0].As<Napi::Number>());
  return unit ? toNumber(call.env(), static_cast<uint64_t>(*unit)) : Napi::Value();
}

Napi::Value textOrNothing(Call& call, std::optional<std::string_view> text) {
  return text ? Napi::String::New(call.env(), text->data(), text->size()) : Napi::Value();
}

Napi::Value readLevel(Call& call) {
  const std::optional<Level> level = levelNamed(call.text(0));
  return textOrNothing(call, level ? std::optional(nameOf(*level)) : std::nullopt);
}

Napi::Value readRole(Call& call) {
  const std::optional<Role> role = roleOfName(call.text(0), ValueRules::standard());
  return textOrNothing(call, role ? std::optional(pathOf(*role)) : std::nullopt);
}

const Feature kFeature([](Exports& exports) {
  exports.define<readRfc3339>("readRfc3339");
  exports.define<readTime>("readTime");
  exports.define<likelyUnitOf>("likelyUnitOf");
  exports.define<readLevel>("levelNamed");
  exports.define<readRole>("roleOfName");
});

}  // namespace
}  // namespace cborseek::binding
