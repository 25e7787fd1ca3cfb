// The core's reader of times, for the facade's own needs.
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
  const std::optional<TimeText> time = TimeText::read(call.text(0));
  if (!time) return {};
  const std::optional<Instant> instant = time->anchor == TimeText::Anchor::Zoned
                                             ? time->instant
                                             : parseTimeRules(call.bytes(1)).inZone(time->instant);
  if (!instant) return {};
  call.set(Register::A, instant->nanos);
  return Napi::Number::New(call.env(), static_cast<double>(instant->seconds));
}

const Feature kFeature([](Exports& exports) {
  exports.define<readRfc3339>("readRfc3339");
  exports.define<readTime>("readTime");
});

}  // namespace
}  // namespace cborseek::binding
