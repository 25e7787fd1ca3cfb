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

Napi::Value fillRange(Call& call) {
  rangesOf(call).fill({call.integer(1), call.integer(2)}, call.integer(3), call.bytes(4));
  return {};
}

Napi::Value finishRange(Call& call) {
  rangesOf(call).finish({call.integer(1), call.integer(2)});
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
  const Span positions{reading.call.integer(1),
                       std::min(reading.call.integer(2), log.items().count())};
  bool located = true;
  try {
    if (positions.begin < positions.end) log.source().want(log.items().bytesOf(positions));
  } catch (const NotFetched&) {
    located = false;
  }
  return Napi::Boolean::New(reading.call.env(), located);
}

const Feature kFeature([](Exports& exports) {
  exports.define<createRanges>("createRanges");
  exports.define<fillRange>("fillRange");
  exports.define<finishRange>("finishRange");
  exports.define<dropRange>("dropRange");
  exports.define<takeWanted>("takeWanted");
  exports.define<onHandle<wantRecords>>("wantRecords");
});

}  // namespace
}  // namespace cborseek::binding
