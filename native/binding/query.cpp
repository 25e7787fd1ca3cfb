// Queries and bisection.
#include <cmath>

#include "binding/handle.hpp"
#include "binding/task.hpp"
#include "formats/arrow/column_sink.hpp"
#include "formats/arrow/type_sink.hpp"
#include "query/bisection.hpp"
#include "query/run/execution.hpp"

namespace cborseek::binding {
namespace {

// A `Native.Query`. A round shares the execution, so closing never waits for its threads.
struct Query {
  std::shared_ptr<Job> job;
  std::shared_ptr<Execution> execution;
  // Parts for a later round, which the facade opens while one is running.
  std::vector<Part> staged{};
};

Query& openQuery(Call& call, size_t argument = 0) {
  auto& query = call.object<Query>(argument);
  if (!query.execution) throw Error(code::kClosed, "the query has ended");
  return query;
}

Napi::Value toNumbers(Napi::Env env, std::span<const uint64_t> values) {
  Napi::Float64Array numbers = Napi::Float64Array::New(
      env, values.size(), allocate(env, values.size() * sizeof(double)).ArrayBuffer(), 0);
  std::ranges::transform(values, numbers.Data(),
                         [](uint64_t value) { return static_cast<double>(value); });
  return numbers;
}

Napi::Value toRows(Napi::Env env, const Rows& rows) {
  if (rows.size() == 0) return env.Undefined();
  Napi::Object result = Napi::Object::New(env);
  result.Set("bytes", Napi::Uint8Array::New(env, rows.bytes.size(),
                                            toArrayBuffer(env, rows.bytes.view()), 0));
  result.Set("positions", toNumbers(env, rows.positions));
  result.Set("ends", toNumbers(env, rows.ends));
  if (rows.times.empty()) return result;
  std::vector<double> times;
  for (const std::optional<Instant>& time : rows.times) {
    times.push_back(time ? static_cast<double>(time->seconds) : NAN);
    times.push_back(time ? time->nanos : 0);
  }
  result.Set("times", Napi::Float64Array::New(
                          env, times.size(),
                          toArrayBuffer(env, {reinterpret_cast<const uint8_t*>(times.data()),
                                              times.size() * sizeof(double)}),
                          0));
  return result;
}

Finish finishWith(Rows rows) {
  return [rows = std::make_shared<const Rows>(std::move(rows))](Napi::Env env) {
    return toRows(env, *rows);
  };
}

// Reads a `Native.ColumnType`.
arrow::ColumnType toColumnType(Napi::Value given) {
  const auto object = given.As<Napi::Object>();
  const auto figure = [&](const char* name) {
    return static_cast<unsigned>(Call::toInteger(object.Get(name)));
  };
  arrow::ColumnType type{object.Get("name").As<Napi::String>(),
                         static_cast<arrow::ColumnType::Kind>(figure("kind")), figure("width"),
                         figure("scale")};
  const auto children = object.Get("children").As<Napi::Array>();
  for (uint32_t i = 0; i < children.Length(); ++i)
    type.children.push_back(toColumnType(children.Get(i)));
  return type;
}

Napi::Value createQuery(Call& call) {
  const auto makeSink = [&](const Request& request) -> std::unique_ptr<Sink> {
    if (call[2].IsUndefined()) return request.makeSink();
    if (call[2].IsString())
      return std::make_unique<arrow::TypeSink>(request.selection, request.limit);
    return std::make_unique<arrow::ColumnSink>(request.selection, toColumnType(call[2]));
  };
  const std::shared_ptr<Job>& job = jobOf(call, 1);
  return wrap(call.env(), std::make_unique<Query>(Query{
                              job, std::make_shared<Execution>(call.bytes(0), job, makeSink)}));
}

// From the place in the registers, and the arguments after the query.
Part partOf(const Reading& reading) {
  const Call& call = reading.call;
  Part part{reading.navigator.snapshot(),
            {call.integer(3), call.integer(4)},
            call.integer(2),
            reading.handle.name,
            reading.navigator.structuralTags()};
  if (!reading.atLog()) {
    part.array = reading.place();
    part.item = call.get(Register::Item);
  }
  return part;
}

Napi::Value stagePart(const Reading& reading) {
  const Part& part = openQuery(reading.call, 1).staged.emplace_back(partOf(reading));
  return Napi::Boolean::New(reading.call.env(), part.snapshot->items().complete());
}

// The handle is that of any file of the dataset, whose options the segment shares.
Napi::Value stageSegment(const Reading& reading) {
  const Call& call = reading.call;
  ClosedSegment segment{
      {}, call.object<std::shared_ptr<KnownFile>>(6), reading.navigator.snapshot()->options()};
  const auto names = call[5].As<Napi::Array>();
  for (uint32_t i = 0; i < names.Length(); ++i)
    segment.names.push_back(names.Get(i).As<Napi::String>());
  openQuery(reading.call, 1)
      .staged.push_back({.snapshot = nullptr,
                         .range = {call.integer(3), call.integer(4)},
                         .first = call.integer(2),
                         .structuralTags = reading.navigator.structuralTags(),
                         .segment = std::move(segment)});
  return {};
}

Napi::Value explainPart(const Reading& reading) {
  uint64_t blocks = 0;
  uint64_t blocksRead = 0;
  uint64_t records = 0;
  uint64_t recordsRead = 0;
  std::vector<uint64_t> stretches;
  for (const Stretch& stretch :
       openQuery(reading.call, 1).execution->scan.explain(partOf(reading))) {
    blocks += stretch.blocks;
    records += stretch.positions.size();
    if (stretch.verdict != Verdict::None)
      stretches.insert(stretches.end(), {stretch.positions.begin, stretch.positions.end,
                                         stretch.needsReading() ? 1U : 0U});
    if (!stretch.needsReading()) continue;
    blocksRead += stretch.blocks;
    recordsRead += stretch.positions.size();
  }
  const Napi::Env env = reading.call.env();
  Napi::Object result = Napi::Object::New(env);
  result.Set("blocks", toNumber(env, blocks));
  result.Set("blocksRead", toNumber(env, blocksRead));
  result.Set("records", toNumber(env, records));
  result.Set("recordsRead", toNumber(env, recordsRead));
  result.Set("stretches", toNumbers(env, stretches));
  return result;
}

Napi::Value pickFromPart(const Reading& reading) {
  const auto given = reading.call[5].As<Napi::Float64Array>();
  const Part part = partOf(reading);
  std::vector<uint64_t> positions;
  for (const double position : std::span(given.Data(), given.ElementLength()))
    positions.push_back(static_cast<uint64_t>(position) - part.first);
  const Selection& selection = openQuery(reading.call, 1).execution->request.selection;
  return toRows(reading.call.env(), pickRows(selection, part, positions));
}

Napi::Value convertRows(Call& call) {
  const auto positions = call[2].As<Napi::Float64Array>();
  const auto& sink = dynamic_cast<const arrow::ColumnSink&>(*openQuery(call).execution->sink);
  return toRows(call.env(),
                sink.convert(call.bytes(1), {positions.Data(), positions.ElementLength()}));
}

Napi::Value takeStagedParts(Call& call) {
  Query& query = openQuery(call);
  for (Part& part : std::exchange(query.staged, {})) query.execution->scan.add(std::move(part));
  return {};
}

Napi::Value isQuerySmall(Call& call) {
  return Napi::Boolean::New(call.env(), openQuery(call).execution->scan.isSmall());
}

Napi::Value runRound(Call& call) {
  return toRows(call.env(), openQuery(call).execution->scan.run());
}

Napi::Value startRound(Call& call) {
  const Query& query = openQuery(call);
  return startSteps(call, query.job, [&](Settle settle) {
    query.execution->scan.start(
        [execution = query.execution, settle = std::move(settle)]() mutable {
          settle([execution = std::move(execution)](Progress& /*progress*/) {
            return finishWith(execution->scan.endRound());
          });
        });
  });
}

Napi::Value pollQuery(Call& call) {
  const Execution& execution = *openQuery(call).execution;
  // Mirrors `Native.QueryState`.
  call.set(Register::A, execution.sink->satisfied() ? 2 : execution.scan.done() ? 1 : 0);
  call.set(Register::B, execution.sink->held());
  return {};
}

Napi::Value finishQuery(Call& call) {
  const std::shared_ptr<Execution>& execution = openQuery(call).execution;
  if (call[1].IsUndefined()) return toRows(call.env(), execution->sink->finish());
  return startTask(call, 1, [execution](Progress& /*progress*/) {
    return finishWith(execution->sink->finish());
  });
}

Napi::Value wantsAnotherPass(Call& call) {
  return Napi::Boolean::New(call.env(), openQuery(call).execution->sink->wantsAnotherPass());
}

Napi::Value closeQuery(Call& call) {
  auto& query = call.object<Query>(0);
  query.job->cancel();
  query.execution.reset();
  query.staged.clear();
  return {};
}

Napi::Value createBisection(Call& call) {
  return wrap(call.env(), std::make_unique<Bisection>(call.text(0), call.bytes(1),
                                                      parseTimeRules(call.bytes(2)),
                                                      call[3].ToBoolean(), call.integer(4)));
}

Napi::Value isSummarized(const Reading& reading) {
  const Snapshot& log = *reading.navigator.snapshot();
  return Napi::Boolean::New(reading.call.env(),
                            reading.atLog() && Summaries::areIn(log) &&
                                log.extensions().contains(summaryName(reading.call.text(1))));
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
  exports.define<onHandle<stagePart>>("stagePart");
  exports.define<onHandle<stageSegment>>("stageSegment");
  exports.define<onHandle<explainPart>>("explainPart");
  exports.define<onHandle<pickFromPart>>("pickFromPart");
  exports.define<convertRows>("convertRows");
  exports.define<takeStagedParts>("takeStagedParts");
  exports.define<isQuerySmall>("isQuerySmall");
  exports.define<runRound>("runRound");
  exports.define<startRound>("startRound");
  exports.define<pollQuery>("pollQuery");
  exports.define<finishQuery>("finishQuery");
  exports.define<wantsAnotherPass>("wantsAnotherPass");
  exports.define<closeQuery>("closeQuery");
  exports.define<createBisection>("createBisection");
  exports.define<onHandle<isSummarized>>("isSummarized");
  exports.define<onHandle<probe>>("probe");
});

}  // namespace
}  // namespace cborseek::binding
