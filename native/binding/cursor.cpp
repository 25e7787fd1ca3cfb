// The calls behind cursors. Each reads a place from the registers.
#include "binding/handle.hpp"
#include "cbor/resolve/transcoder.hpp"
#include "cbor/value/value_type.hpp"
#include "cbor/wire/tags.hpp"
#include "read/follow.hpp"

namespace cborseek::binding {
namespace {

Napi::Value value(const Reading& reading) { return reading.decode(reading.place()); }

Napi::Value useSteps(Call& call) {
  call.connection().stepsOwner = Napi::Persistent(call[0].As<Napi::Object>());
  call.connection().steps = Call::toBytes(call[0]);
  return {};
}

Napi::Value followSteps(const Reading& reading) {
  const ByteView steps = reading.call.connection().steps;
  const uint64_t size = std::min<uint64_t>(reading.call.get(Register::A), steps.size());
  reading.setPlace(follow(reading.navigator, reading.place(), steps.first(size)));
  return {};
}

Napi::Value followPath(const Reading& reading) {
  reading.setPlace(follow(reading.navigator, reading.place(), Path(reading.call.text(1))));
  return {};
}

Napi::Value type(const Reading& reading) {
  reading.call.set(Register::A,
                   static_cast<uint64_t>(valueTypeOf(reading.navigator.open(reading.place()))));
  return {};
}

Napi::Value tagNumber(const Reading& reading) {
  const Value value = reading.navigator.resolver().resolve(reading.place());
  if (value.kind != Kind::Tag && !value.keyword) return {};
  return Napi::BigInt::New(reading.call.env(), value.keyword ? tag::kIdentifier : value.argument);
}

uint64_t lengthOf(const Reading& reading) {
  Navigator& navigator = reading.navigator;
  if (reading.atLog()) return navigator.snapshot()->items().count();
  const Value value = navigator.open(reading.place());
  if (value.isString())
    return value.indefinite ? navigator.resolver().content(value).bytes.size() : value.argument;
  if (!value.isContainer()) return UINT64_MAX;
  if (!navigator.resolver().reader().contains(value.body, value.argument)) {
    fail(code::kTruncated, "a container declares more entries than the data has bytes", value.head);
  }
  return navigator.length(value);
}

Napi::Value length(const Reading& reading) {
  reading.call.set(Register::A, lengthOf(reading));
  return {};
}

Napi::Value end(const Reading& reading) {
  reading.call.set(Register::A, reading.navigator.end(reading.place()));
  return {};
}

// The entry before is skipped only now, so that leaving a loop early costs nothing.
Napi::Value nextChild(const Reading& reading) {
  const Call& call = reading.call;
  Resolver& resolver = reading.navigator.resolver();
  const Value container = reading.navigator.open(reading.place());
  if (!container.isContainer())
    fail(code::kWrongType, "only an array or a map has children", container.head);

  Children entries(resolver, container);
  if (call[Register::A] >= 0) {
    entries.seek(call.get(Register::A), call.get(Register::B));
    entries.pass(reading.navigator.end(entries.value()));
  }
  if (!entries.next()) {
    reading.setPlace({});
    return {};
  }

  const bool keyed = container.kind == Kind::Map;
  const uint64_t start = entries.offset();
  if (keyed)
    call.connection().tapeWriter.write(resolver, entries.key(), start, reading.handle.decoding);
  call.set(Register::A, entries.position());
  reading.setPlace(entries.value());
  return keyed ? deliverTape(call, resolver.reader()) : Napi::Value();
}

Napi::Value raw(const Reading& reading) {
  Buffer bytes;
  transcode(reading.navigator.resolver(), reading.place(), bytes);
  return toArrayBuffer(reading.call.env(), bytes.view());
}

const Feature kFeature([](Exports& exports) {
  exports.define<retriedOnHandle<value>>("value");
  exports.define<useSteps>("useSteps");
  exports.define<retriedOnHandle<followSteps>>("followSteps");
  exports.define<retriedOnHandle<followPath>>("followPath");
  exports.define<retriedOnHandle<type>>("type");
  exports.define<retriedOnHandle<tagNumber>>("tag");
  exports.define<retriedOnHandle<length>>("length");
  exports.define<retriedOnHandle<end>>("end");
  exports.define<retriedOnHandle<nextChild>>("nextChild");
  exports.define<retriedOnHandle<raw>>("raw");
});

}  // namespace
}  // namespace cborseek::binding
