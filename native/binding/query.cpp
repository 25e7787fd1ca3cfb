// Queries and bisection.
#include "binding/handle.hpp"
#include "binding/task.hpp"
#include "outputs/outputs.hpp"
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
  // What the last round gave, until the facade takes it.
  std::shared_ptr<Round> rows = std::make_shared<Round>();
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

Napi::Value createQuery(Call& call) {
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
  const Scan::Explanation explanation =
      openQuery(reading.call, 1).execution->explain(partOf(reading));
  for (const Stretch& stretch : explanation.stretches) {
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
  result.Set("columns", toTexts(env, explanation.columns));
  result.Set("stretches", toNumbers(env, stretches));
  return result;
}

Napi::Value startPass(Call& call) {
  Query& query = openQuery(call);
  Execution& execution = *query.execution;
  // A limit may have ended the last pass while its next parts were waiting.
  query.staged.clear();
  execution.startPass();
  std::vector<uint64_t> positions;
  for (const Pick& pick : execution.picks().value_or(std::span<Pick>()))
    positions.push_back(pick.position);
  return positions.empty() ? Napi::Value() : toNumbers(call.env(), positions);
}

Napi::Value takeStagedParts(Call& call) {
  Query& query = openQuery(call);
  for (Part& part : std::exchange(query.staged, {})) query.execution->add(std::move(part));
  return {};
}

Napi::Value endPass(Call& call) {
  openQuery(call).execution->endPass();
  return {};
}

Napi::Value pollQuery(Call& call) {
  call.set(Register::A, static_cast<uint64_t>(openQuery(call).execution->state()));
  return {};
}

Napi::Value isQuerySmall(Call& call) {
  return Napi::Boolean::New(call.env(), openQuery(call).execution->isSmall());
}

Napi::Value runRound(Call& call) {
  Query& query = openQuery(call);
  *query.rows = query.execution->run();
  return {};
}

Napi::Value startRound(Call& call) {
  const Query& query = openQuery(call);
  const auto ending = [execution = query.execution, rows = query.rows](Round (Execution::*end)()) {
    return [execution, rows, end](Progress& /*progress*/) -> Finish {
      *rows = std::invoke(end, *execution);
      return [](Napi::Env env) { return env.Undefined(); };
    };
  };
  if (!query.execution->isScanning()) return startTask(call, 1, ending(&Execution::run));
  return startSteps(call, query.job, [&](Settle settle) {
    query.execution->start([end = ending(&Execution::endRound),
                            settle = std::move(settle)]() mutable { settle(std::move(end)); });
  });
}

Napi::Value measureRows(Call& call) {
  uint64_t count = 0;
  uint64_t bytes = 0;
  for (const Rows& rows : *openQuery(call).rows) {
    count += rows.size();
    bytes += rows.bytes.size();
  }
  call.set(Register::A, count);
  call.set(Register::B, bytes);
  return {};
}

Napi::Value takeRows(Call& call) {
  const auto target = call[1].As<Napi::Object>();
  const auto numbers = [&](const char* name) {
    auto array = target.Get(name).As<Napi::Float64Array>();
    return std::span(array.Data(), array.ElementLength());
  };
  const std::span<uint8_t> bytes = Call::toBytes(target.Get("bytes"));
  const std::span<double> positions = numbers("positions");
  const std::span<double> ends = numbers("ends");
  size_t at = 0;
  size_t count = 0;
  for (const Rows& rows : std::exchange(*openQuery(call).rows, {})) {
    if (rows.bytes.size() > bytes.size() - at ||
        rows.size() > std::min(positions.size(), ends.size()) - count)
      throw std::out_of_range("the rows do not fit");
    std::ranges::copy(rows.bytes.view(), &bytes[at]);
    for (size_t row = 0; row < rows.size(); ++row, ++count) {
      positions[count] = static_cast<double>(static_cast<int64_t>(rows.positions[row]));
      ends[count] = static_cast<double>(static_cast<int64_t>(at + rows.ends[row]));
    }
    at += rows.bytes.size();
  }
  return {};
}

Napi::Value reportOfQuery(Call& call) {
  return toArrayBuffer(call.env(), openQuery(call).execution->report().view());
}

Napi::Value closeQuery(Call& call) {
  auto& query = call.object<Query>(0);
  query.job->cancel();
  query.execution.reset();
  query.staged.clear();
  query.rows.reset();
  return {};
}

Napi::Value createBisection(Call& call) {
  BytesResolver rules(call.bytes(2));
  return wrap(call.env(),
              std::make_unique<Bisection>(call.text(0), call.bytes(1), valueRulesOf(Spec(*rules)),
                                          call[3].ToBoolean(), call.integer(4)));
}

// Makes a `Native.Summary`.
Napi::Value summaryOf(const Reading& reading) {
  const Snapshot& log = *reading.navigator.snapshot();
  BytesResolver request(reading.call.bytes(2));
  const ValueRules rules = valueRulesOf(Spec(*request));
  FieldSet fields(rules);
  const size_t field = fields.add(reading.call.text(1));
  const std::shared_ptr<Summaries> summaries = reading.atLog() ? Summaries::of(log) : nullptr;
  if (!summaries || summaries->field(fields, field) == nullptr)
    return toNumber(reading.call.env(), 0);
  const auto namesIt = [&](const std::string& path) {
    const std::optional<Role> role = fields.roleOf(field);
    return path == fields.path(field) || (role && roleOfName(path, rules) == role);
  };
  const bool isNamed = summaries->stripes().empty() ||
                       std::ranges::any_of(summaries->store().coverage().fields, namesIt);
  return toNumber(reading.call.env(), isNamed ? 2 : 1);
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
  exports.define<startPass>("startPass");
  exports.define<takeStagedParts>("takeStagedParts");
  exports.define<endPass>("endPass");
  exports.define<pollQuery>("pollQuery");
  exports.define<isQuerySmall>("isQuerySmall");
  exports.define<runRound>("runRound");
  exports.define<startRound>("startRound");
  exports.define<measureRows>("measureRows");
  exports.define<takeRows>("takeRows");
  exports.define<reportOfQuery>("reportOfQuery");
  exports.define<closeQuery>("closeQuery");
  exports.define<createBisection>("createBisection");
  exports.define<onHandle<summaryOf>>("summaryOf");
  exports.define<onHandle<probe>>("probe");
});

}  // namespace
}  // namespace cborseek::binding
