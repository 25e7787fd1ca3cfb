// The pieces of a remote file. The facade fetches them; the core opens no socket.
#include "binding/handle.hpp"
#include "storage/range_source.hpp"

namespace cborseek::binding {
namespace {

RangeSource& rangesOf(Call& call) { return *call.object<std::shared_ptr<RangeSource>>(0); }

Napi::Value createRanges(Call& call) {
  return wrap(call.env(), std::make_unique<std::shared_ptr<RangeSource>>(
                              std::make_shared<RangeSource>(call.integer(0))));
}

Napi::Value addRange(Call& call) {
  rangesOf(call).add(call.integer(1), Buffer(call.bytes(2)));
  return {};
}

Napi::Value dropRange(Call& call) {
  rangesOf(call).drop(call.integer(1));
  return {};
}

Napi::Value takeWanted(Call& call) {
  Napi::Array list = Napi::Array::New(call.env());
  for (const Span span : rangesOf(call).takeWanted()) {
    Napi::Object range = Napi::Object::New(call.env());
    range.Set("start", toNumber(call.env(), span.begin));
    range.Set("end", toNumber(call.env(), span.end));
    list.Set(list.Length(), range);
  }
  return list;
}

Napi::Value wantRecords(const Reading& reading) {
  const Snapshot& log = *reading.navigator.snapshot();
  const Items::Extent& items = log.items().all();
  const Positions positions = items.positions.view();
  const uint64_t start = reading.call.integer(1);
  const uint64_t end = std::min(reading.call.integer(2), positions.count);
  if (start >= end) return {};
  const uint64_t after = divideUp(end, positions.stride);
  log.source().want({items.anchorFor(start).offset,
                     after < positions.anchors.size() ? positions.anchors[after] : items.end});
  return {};
}

const Feature kFeature([](Exports& exports) {
  exports.define<createRanges>("createRanges");
  exports.define<addRange>("addRange");
  exports.define<dropRange>("dropRange");
  exports.define<takeWanted>("takeWanted");
  exports.define<onHandle<wantRecords>>("wantRecords");
});

}  // namespace
}  // namespace cborseek::binding
