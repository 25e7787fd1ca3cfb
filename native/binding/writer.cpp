// What the writer and `seal` ask of the core. They do all their writing themselves.
#include "binding/index.hpp"
#include "binding/task.hpp"
#include "cbor/wire/skipper.hpp"
#include "index/guard.hpp"
#include "read/side_files.hpp"
#include "write/checkpoint_writer.hpp"
#include "write/survey.hpp"

namespace cborseek::binding {
namespace {

// Makes a `Native.Survey`.
Napi::Object deliver(Napi::Env env, Survey survey) {
  Napi::Object result = Napi::Object::New(env);
  result.Set("items", toNumber(env, survey.builder->count()));
  result.Set("dataEnd", toNumber(env, survey.builder->end()));
  result.Set("fileSize", toNumber(env, survey.fileSize));
  result.Set("tail", toNumber(env, static_cast<uint64_t>(survey.tail)));
  result.Set("hasDictionary", !survey.builder->dictionary().empty());
  result.Set("builder", wrapBuilder(env, std::move(survey.builder)));
  return result;
}

Napi::Value surveyLog(Call& call) {
  call.blame(call.text(1));
  Survey survey = surveyToAppend(call.file(0), absolutePath(call.text(1)), toRecipe(call[2]));
  const std::optional<Error> damage = survey.damage;
  Napi::Object result = deliver(call.env(), std::move(survey));
  if (damage)
    result.Set("damage",
               call.connection().toError(std::make_exception_ptr(*damage), call.blamed()));
  return result;
}

Napi::Value surveyFile(Call& call) {
  call.blame(call.text(1));
  auto work = [file = call.file(0), path = absolutePath(call.text(1)), recipe = toRecipe(call[2]),
               begin = call.integer(3)](Progress& progress) -> Finish {
    auto survey = std::make_shared<Survey>(surveyToSeal(file, path, recipe, begin, progress));
    return [survey](Napi::Env env) { return deliver(env, std::move(*survey)); };
  };
  return startTask(call, 4, std::move(work));
}

Napi::Value createCheckpoint(Call& call) {
  if (!CheckpointWriter::serves(builderOf(call, 0))) return {};
  return wrap(call.env(), std::make_unique<CheckpointWriter>());
}

Napi::Value nextCheckpointEntry(Call& call) {
  const FileSource log(call.file(2), FileSource::Mode::Read);
  const Buffer entry =
      call.object<CheckpointWriter>(0).next(builderOf(call, 1), log, call[3].As<Napi::Boolean>());
  return toArrayBuffer(call.env(), entry.view());
}

Napi::Value hasStripesToMove(Call& call) {
  StripeWriter* stripes = builderOf(call, 0).stripes();
  return Napi::Boolean::New(
      call.env(), stripes != nullptr && stripes->store(call[1].As<Napi::Boolean>()).hasWaiting());
}

Napi::Value hasStripesOutside(Call& call) {
  StripeWriter* stripes = builderOf(call, 0).stripes();
  return Napi::Boolean::New(call.env(), stripes != nullptr && stripes->store(false).hasSideFile());
}

Napi::Value isStripeFile(Call& call) {
  StripeWriter* stripes = builderOf(call, 0).stripes();
  return Napi::Boolean::New(call.env(),
                            stripes != nullptr && stripes->store(false).isSideFile(*call.file(1)));
}

Napi::Value moveStripesOut(Call& call) {
  if (StripeWriter* stripes = builderOf(call, 0).stripes())
    stripes->store(false).moveOut(call.file(1));
  return {};
}

Napi::Value findEndBeforeAppend(Call& call) {
  const std::optional<uint64_t> end = endBeforeAppend(*call.file(0), absolutePath(call.text(1)));
  return end ? toNumber(call.env(), *end) : Napi::Value();
}

Napi::Value describeAppend(Call& call) {
  Napi::Object result = Napi::Object::New(call.env());
  result.Set("marker", toArrayBuffer(call.env(), markerFor(*call.file(0), call.integer(1)).view()));
  result.Set("guard", toArrayBuffer(call.env(), asBytes(kGuard)));
  return result;
}

Napi::Value measureItems(Call& call) {
  const MemorySource source(call.bytes(0));
  Reader in(source);
  const uint64_t stop = std::min(call.integer(1), in.end());
  const uint64_t most = call.integer(2);
  uint64_t end = 0;
  uint64_t count = 0;
  for (; end < stop && count < most; ++count) end = skip(in, end);
  call.set(Register::A, end);
  call.set(Register::B, count);
  return {};
}

const Feature kFeature([](Exports& exports) {
  exports.define<surveyLog>("surveyLog");
  exports.define<surveyFile>("surveyFile");
  exports.define<createCheckpoint>("createCheckpoint");
  exports.define<nextCheckpointEntry>("nextCheckpointEntry");
  exports.define<hasStripesToMove>("hasStripesToMove");
  exports.define<hasStripesOutside>("hasStripesOutside");
  exports.define<isStripeFile>("isStripeFile");
  exports.define<moveStripesOut>("moveStripesOut");
  exports.define<findEndBeforeAppend>("endBeforeAppend");
  exports.define<describeAppend>("describeAppend");
  exports.define<measureItems>("measureItems");
});

}  // namespace
}  // namespace cborseek::binding
