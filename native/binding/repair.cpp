#include "binding/index.hpp"
#include "binding/task.hpp"
#include "read/side_files.hpp"
#include "tools/repair/recover.hpp"
#include "tools/repair/verify.hpp"

namespace cborseek::binding {
namespace {

// Reads a `Native.RepairRequest`.
repair::RepairOptions takeRepairRequest(Call& call, Napi::Object request) {
  call.blame(request.Get("name").As<Napi::String>());
  return {static_cast<FileKind>(Call::toInteger(request.Get("kind"))),
          Call::toInteger(request.Get("offset")),
          request.Get("allowInvalidUtf8").As<Napi::Boolean>(),
          absolutePath(std::string(call.blamed()))};
}

void setIfKnown(Napi::Object object, const char* name, std::optional<uint64_t> value) {
  if (value) object.Set(name, toNumber(object.Env(), *value));
}

template <class T, class Describe>
Napi::Array listOf(const Connection& connection, const std::vector<T>& entries, Describe describe) {
  // With its message, and the copy that the facade makes.
  constexpr uint64_t kEntryBytes = 512;
  connection.requireHeap(kEntryBytes * entries.size(), "the list of damage",
                         "use `verify` with a lower `maxProblems`");
  const Napi::Env env = connection.host.Env();
  Napi::Array list = Napi::Array::New(env);
  for (const T& entry : entries) {
    const Napi::Object object = Napi::Object::New(env);
    describe(object, entry);
    list.Set(list.Length(), object);
  }
  return list;
}

void describeProblem(Napi::Object problem, const Error& error) {
  problem.Set("code", error.code.name);
  problem.Set("message", error.what());
  setIfKnown(problem, "item", error.item);
  setIfKnown(problem, "offset", error.offset);
}

void describeLoss(Napi::Object object, const repair::Loss& loss) {
  setIfKnown(object, "offset", loss.bytes.begin);
  setIfKnown(object, "bytes", loss.bytes.size());
  setIfKnown(object, "item", loss.item);
  setIfKnown(object, "items", loss.items);
  object.Set("code", loss.cause.code.name);
  object.Set("message", loss.cause.what());
}

void describeGuess(Napi::Object object, const repair::Guess& guess) {
  setIfKnown(object, "start", guess.positions.begin);
  setIfKnown(object, "end", guess.positions.end);
  setIfKnown(object, "offset", guess.bytes.begin);
  setIfKnown(object, "bytes", guess.bytes.size());
}

Napi::Value deliverVerdict(const Connection& connection, const repair::Verdict& verdict) {
  const Napi::Env env = connection.host.Env();
  Napi::Object report = Napi::Object::New(env);
  report.Set("problems", listOf(connection, verdict.problems, describeProblem));
  report.Set("problemCount", toNumber(env, verdict.problemCount));
  report.Set("items", toNumber(env, verdict.items));
  report.Set("unchecked", toNumber(env, verdict.unchecked));
  report.Set("sealed", verdict.sealed);
  report.Set("checksums", verdict.checksums);
  return report;
}

Napi::Value deliverRecovery(const Connection& connection, const repair::Recovery& recovery) {
  const Napi::Env env = connection.host.Env();
  Napi::Object report = Napi::Object::New(env);
  report.Set("items", toNumber(env, recovery.items));
  report.Set("lost", listOf(connection, recovery.lost, describeLoss));
  report.Set("uncertain", listOf(connection, recovery.uncertain, describeGuess));
  report.Set("droppedFrames", toNumber(env, recovery.droppedFrames));
  report.Set("unchecked", toNumber(env, recovery.unchecked));
  return report;
}

Napi::Value verifyFile(Call& call) {
  const auto request = call[1].As<Napi::Object>();
  auto work = [&connection = call.connection(), file = call.file(0),
               options = takeRepairRequest(call, request),
               most = Call::toInteger(request.Get("maxProblems"))](Progress& progress) -> Finish {
    return [&connection,
            verdict = repair::verify(openCommitted(file, options.path), options, most, progress)](
               Napi::Env /*env*/) { return deliverVerdict(connection, verdict); };
  };
  return startTask(call, 2, std::move(work));
}

Napi::Value recoverFile(Call& call) {
  const auto request = call[2].As<Napi::Object>();
  repair::RecoverOptions options{takeRepairRequest(call, request),
                                 request.Get("salvage").As<Napi::Boolean>(),
                                 toRecipe(request.Get("index"))};
  auto work = [&connection = call.connection(), input = call.file(0), output = call.file(1),
               options = std::move(options)](Progress& progress) -> Finish {
    uint64_t written = 0;
    const auto write = [&](ByteView bytes) {
      output->write(written, bytes);
      written += bytes.size();
    };
    return [&connection, recovery = repair::recover(openCommitted(input, options.path), options,
                                                    write, progress)](Napi::Env /*env*/) {
      return deliverRecovery(connection, recovery);
    };
  };
  return startTask(call, 3, std::move(work));
}

const Feature kFeature([](Exports& exports) {
  exports.define<verifyFile>("verify");
  exports.define<recoverFile>("recover");
});

}  // namespace
}  // namespace cborseek::binding
