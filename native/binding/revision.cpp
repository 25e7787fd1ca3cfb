// `erase` and `update`.
#include "tools/edit/revision.hpp"

#include "binding/task.hpp"
#include "read/open_source.hpp"
#include "read/opening.hpp"
#include "tools/edit/sparse_writer.hpp"

namespace cborseek::binding {
namespace {

// Reads a `Native.Revision`.
Revision toRevision(Napi::Object given, std::string name) {
  Revision revision{static_cast<Revision::Action>(Call::toInteger(given.Get("action"))),
                    Buffer(Call::toBytes(given.Get("request"))),
                    {},
                    std::move(name)};
  const auto edits = given.Get("edits").As<Napi::Array>();
  for (uint32_t i = 0; i < edits.Length(); ++i) {
    const auto edit = edits.Get(i).As<Napi::Object>();
    const std::string path = edit.Get("path").As<Napi::String>();
    if (edit.Has("value")) revision.editor.set(path, Call::toBytes(edit.Get("value")));
    else if (edit.Has("to"))
      revision.editor.rename(path, edit.Get("to").As<Napi::String>().Utf8Value());
    else revision.editor.unset(path);
  }
  return revision;
}

template <class Run>
Napi::Value startRevising(Call& call, Run run) {
  call.blame(call.text(1));
  const OpenOptions options{.limits = call.limits(), .path = absolutePath(call.text(1))};
  auto work = [file = call.file(0), revision = toRevision(call[2].As<Napi::Object>(), call.text(1)),
               options, run](Progress& progress) mutable -> Finish {
    const auto log = openSnapshot(openSource(file, options.path), options);
    if (const std::optional<Error> cut = log->source().cut()) throw Error(*cut);
    const Revised counts = whileWhole(log->source(), [&] { return run(log, revision, progress); });
    return [counts](Napi::Env env) {
      Napi::Object result = Napi::Object::New(env);
      result.Set("matched", toNumber(env, counts.matched));
      result.Set("changed", toNumber(env, counts.changed));
      return result;
    };
  };
  return startTask(call, 4, std::move(work));
}

Napi::Value rehearseRevision(Call& call) {
  return startRevising(
      call, [most = call.integer(3)](const auto& log, Revision& revision, Progress& progress) {
        return rehearse(log, revision, most, progress);
      });
}

Napi::Value reviseInto(Call& call) {
  return startRevising(
      call, [output = call.file(3)](const auto& log, Revision& revision, Progress& progress) {
        SparseWriter writer(*output);
        const Revised counts =
            revise(log, revision, [&](ByteView bytes) { writer.write(bytes); }, progress);
        writer.finish();
        return counts;
      });
}

const Feature kFeature([](Exports& exports) {
  exports.define<rehearseRevision>("rehearseRevision");
  exports.define<reviseInto>("reviseInto");
});

}  // namespace
}  // namespace cborseek::binding
