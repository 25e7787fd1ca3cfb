// Queries and bisection.
#include "binding/handle.hpp"
#include "binding/task.hpp"
#include "query/bisection.hpp"
#include "query/run/execution.hpp"

namespace cborseek::binding {
namespace {

// A `Native.Query`. A task shares the execution, so closing never waits for its threads.
struct Query {
  std::shared_ptr<Execution> execution;
  // Of the current part.
  std::string file{};
  uint64_t first = 0;
};

const Query& openQuery(Call& call) {
  const auto& query = call.object<Query>(0);
  call.blameWhileAlive(query.file);
  if (!query.execution) throw Error(code::kClosed, "the query has ended");
  return query;
}

Napi::Value toNumbers(Napi::Env env, std::span<const uint64_t> values, uint64_t base) {
  Napi::Float64Array numbers = Napi::Float64Array::New(
      env, values.size(), allocate(env, values.size() * sizeof(double)).ArrayBuffer(), 0);
  std::ranges::transform(values, numbers.Data(),
                         [&](uint64_t value) { return static_cast<double>(base + value); });
  return numbers;
}

Napi::Value toRows(Napi::Env env, const Rows& rows, uint64_t first) {
  if (rows.size() == 0) return env.Undefined();
  Napi::Object result = Napi::Object::New(env);
  result.Set("bytes", Napi::Uint8Array::New(env, rows.bytes.size(),
                                            toArrayBuffer(env, rows.bytes.view()), 0));
  result.Set("positions", toNumbers(env, rows.positions, first));
  result.Set("ends", toNumbers(env, rows.ends, 0));
  return result;
}

// On the thread pool if there is a job, and otherwise at once.
template <class Produce>
Napi::Value deliverRows(Call& call, Produce produce) {
  const Query& query = openQuery(call);
  if (call[1].IsUndefined()) {
    Progress unwatched;
    return toRows(call.env(), produce(*query.execution, unwatched), query.first);
  }
  return startTask(call, 1, [query, produce](Progress& progress) -> Finish {
    const auto rows = std::make_shared<const Rows>(produce(*query.execution, progress));
    return [rows, first = query.first](Napi::Env env) { return toRows(env, *rows, first); };
  });
}

Napi::Value createQuery(Call& call) {
  return wrap(call.env(),
              std::make_unique<Query>(Query{std::make_shared<Execution>(call.bytes(0))}));
}

Napi::Value startQueryPart(const Reading& reading) {
  const Call& call = reading.call;
  RecordList records{reading.navigator.snapshot(), reading.navigator.structuralTags(), {}};
  if (!reading.atLog()) {
    records.array = reading.place();
    records.item = call.get(Register::Item);
  }
  auto& query = call.object<Query>(1);
  query.file = reading.handle.name;
  query.first = call.integer(2);
  if (query.execution)
    query.execution->start(std::move(records), {call.integer(3), call.integer(4)});
  return {};
}

Napi::Value isQueryPartSmall(Call& call) {
  return Napi::Boolean::New(call.env(), openQuery(call).execution->isSmall());
}

Napi::Value stepQuery(Call& call) {
  return deliverRows(
      call, [](Execution& execution, Progress& progress) { return execution.step(progress); });
}

Napi::Value pollQuery(Call& call) {
  const Execution& execution = *openQuery(call).execution;
  // Mirrors `Native.QueryState`.
  call.set(Register::A, execution.limitReached() ? 2 : execution.listDone() ? 1 : 0);
  call.set(Register::B, execution.groupCount());
  return {};
}

Napi::Value groupRows(Call& call) {
  return deliverRows(
      call, [](Execution& execution, Progress& /*progress*/) { return execution.groupRows(); });
}

Napi::Value explainQueryPart(Call& call) {
  uint64_t blocks = 0;
  uint64_t blocksRead = 0;
  uint64_t records = 0;
  uint64_t recordsRead = 0;
  for (const Stretch& stretch : openQuery(call).execution->explain()) {
    blocks += stretch.blocks;
    records += stretch.positions.size();
    if (!stretch.needsReading()) continue;
    blocksRead += stretch.blocks;
    recordsRead += stretch.positions.size();
  }
  Napi::Object result = Napi::Object::New(call.env());
  result.Set("blocks", toNumber(call.env(), blocks));
  result.Set("blocksRead", toNumber(call.env(), blocksRead));
  result.Set("records", toNumber(call.env(), records));
  result.Set("recordsRead", toNumber(call.env(), recordsRead));
  return result;
}

Napi::Value closeQuery(Call& call) {
  if (const auto execution = std::move(call.object<Query>(0).execution)) execution->cancel();
  return {};
}

Napi::Value createBisection(Call& call) {
  return wrap(call.env(),
              std::make_unique<Bisection>(call.text(0), call.bytes(1), call[2].ToBoolean()));
}

Napi::Value probe(const Reading& reading) {
  Navigator& navigator = reading.navigator;
  const Bisection::Side side = reading.call.object<Bisection>(1).probe(
      navigator.resolver(), navigator.structuralTags(), reading.place(), reading.call.integer(2));
  reading.call.set(Register::A, static_cast<uint64_t>(side));
  return {};
}

const Feature kFeature([](Exports& exports) {
  exports.define<createQuery>("createQuery");
  exports.define<onHandle<startQueryPart>>("startQueryPart");
  exports.define<isQueryPartSmall>("isQueryPartSmall");
  exports.define<stepQuery>("stepQuery");
  exports.define<pollQuery>("pollQuery");
  exports.define<groupRows>("groupRows");
  exports.define<explainQueryPart>("explainQueryPart");
  exports.define<closeQuery>("closeQuery");
  exports.define<createBisection>("createBisection");
  exports.define<onHandle<probe>>("probe");
});

}  // namespace
}  // namespace cborseek::binding
