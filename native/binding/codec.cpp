// The calls that work on bytes which the caller holds.
#include "binding/codec.hpp"

#include "cbor/resolve/transcoder.hpp"
#include "index/frame.hpp"
#include "read/whole_check.hpp"

namespace cborseek::binding {
namespace {

void requireOnlyFrameAfter(Reader& in, uint64_t end) {
  if (end == in.end()) return;
  const std::optional<Frame> frame = findFrame(in, 0);
  if (!frame || frame->span.begin != end) {
    fail(code::kTrailingData, "more bytes follow the value; `decodeSequence` reads several", end);
  }
}

Napi::Value checkBytes(Call& call) {
  requireSoundLog(call.bytes(0));
  return {};
}

Napi::Value decode(Call& call) {
  requireSound(call.bytes(0));
  BytesResolver resolver(call.bytes(0), call.limits());
  requireOnlyFrameAfter(resolver->reader(), call.connection().tapeWriter.write(
                                                *resolver, Place{}, call.decodeOptions()));
  return deliverTape(call, resolver->reader());
}

Napi::Value decodeRows(Call& call) {
  BytesResolver resolver(call.bytes(0), call.limits());
  const uint64_t gap = call.integer(1);
  TapeWriter& writer = call.connection().tapeWriter;
  writer.startList(*resolver, call.decodeOptions());
  for (uint64_t offset = 0; offset < resolver->reader().end() && !writer.isBatchFull();) {
    resolver->enter(offset + gap);
    offset = writer.add(*resolver, {offset + gap});
  }
  writer.endList();
  return deliverTape(call, resolver->reader());
}

Napi::Value standAlone(Call& call) {
  requireSound(call.bytes(0));
  BytesResolver resolver(call.bytes(0), {.maxDepth = kDepthCeiling});
  Buffer bytes;
  requireOnlyFrameAfter(resolver->reader(), transcode(*resolver, {}, bytes));
  return asText(bytes.view()) == asText(call.bytes(0)) ? Napi::Value()
                                                       : toArrayBuffer(call.env(), bytes.view());
}

Napi::Value numberStrings(Call& call) {
  const MemorySource source(call.bytes(0));
  Reader in(source);
  uint64_t next = call.integer(1);
  forEachHead(in, {0, in.end()}, [&](uint64_t /*offset*/, const Head& head) {
    if (head.isString() && head.argument >= leastNumberedLength(next)) ++next;
  });
  return toNumber(call.env(), next);
}

Napi::Value describeKeySet(Call& call) {
  const KeySets& sets = call.connection().tapeWriter.keySets();
  if (call.integer(0) >= sets.size()) throw std::out_of_range("no such key set");
  const KeySets::Set& set = sets[static_cast<KeySets::Id>(call.integer(0))];
  Napi::Object description = Napi::Object::New(call.env());
  description.Set("parent", set.parent);
  description.Set("name", set.name);
  description.Set("keyword", set.keyword);
  return description;
}

Napi::Value knownText(Call& call) {
  return Napi::String::New(call.env(),
                           call.connection().tapeWriter.knownTexts().text(call.integer(0)));
}

Napi::Value forgetNumbering(Call& call) {
  call.connection().tapeWriter.forget();
  return {};
}

// Node-API has no call that collects garbage, but V8 does so at once when told of enough memory
// outside its heap.
Napi::Value pressForCollection(Call& call) {
  const auto bytes = static_cast<int64_t>(call.integer(0));
  Napi::MemoryManagement::AdjustExternalMemory(call.env(), bytes);
  Napi::MemoryManagement::AdjustExternalMemory(call.env(), -bytes);
  return {};
}

Napi::Value createStream(Call& call) {
  return wrap(call.env(), std::make_unique<Stream>(call.limits(), call.decodeOptions()));
}

Napi::Value watchForHoles(Call& call) {
  call.object<Stream>(0).splitter.watchForHoles();
  return {};
}

Napi::Value endedInHole(Call& call) {
  return Napi::Boolean::New(call.env(), call.object<Stream>(0).splitter.endedInHole());
}

Napi::Value pushToStream(Call& call) {
  Splitter& splitter = call.object<Stream>(0).splitter;
  if (call[1].IsUndefined()) splitter.close();
  else splitter.push(call.bytes(1));
  return {};
}

Napi::Value readFromStream(Call& call) {
  auto& stream = call.object<Stream>(0);
  const uint64_t position = stream.splitter.count();
  try {
    const std::optional<uint64_t> item = stream.splitter.next();
    call.set(Register::Offset, item.value_or(UINT64_MAX));
    if (!item) return {};
    call.connection().tapeWriter.write(stream.splitter.resolver(), Place{*item}, stream.decoding);
    return deliverTape(call, stream.splitter.resolver().reader());
  } catch (Error& error) {
    if (error.offset) error.item = position;
    throw;
  }
}

const Feature kFeature([](Exports& exports) {
  exports.define<checkBytes>("checkBytes");
  exports.define<decode>("decode");
  exports.define<decodeRows>("decodeRows");
  exports.define<standAlone>("standAlone");
  exports.define<numberStrings>("numberStrings");
  exports.define<describeKeySet>("describeKeySet");
  exports.define<knownText>("knownText");
  exports.define<forgetNumbering>("forgetNumbering");
  exports.define<pressForCollection>("pressForCollection");
  exports.define<createStream>("createStream");
  exports.define<watchForHoles>("watchForHoles");
  exports.define<endedInHole>("endedInHole");
  exports.define<pushToStream>("pushToStream");
  exports.define<readFromStream>("readFromStream");
});

}  // namespace
}  // namespace cborseek::binding
