// Queries that between them use each kind of piece, on the fields `a`, `b.c`, `n` and `ts`.
#pragma once

#include "formats/json/converter.hpp"
#include "outputs/outputs.hpp"
#include "query/run/execution.hpp"
#include "support.hpp"

namespace cborseek::fuzz {

// One item for each JSON value.
inline Buffer fromJson(std::string_view text) {
  json::Converter converter({});
  converter.push(asBytes(text));
  converter.end();
  Buffer out;
  converter.takeReady([&](ByteView items, uint64_t /*count*/) { out.append(items); });
  return out;
}

// `entries` are JSON for those of the map that lib/query/request.ts describes.
inline Buffer questionOf(std::string_view entries) {
  return fromJson(R"({"threads": 1, "grain": 65536, )" + std::string(entries) + "}");
}

inline Buffer profileQuestion(unsigned elements) {
  return questionOf(R"(
      "filter": [{"op": "and"}],
      "output": {"name": "profile", "stored": true, "enough": 1000000,
                 "scope": {"depth": 12, "elements": )" +
                    std::to_string(elements) + "}}");
}

inline const std::vector<Buffer>& questions() {
  static const std::vector<Buffer> all{
      questionOf(R"(
          "filter": [{"op": "in", "path": "a", "operands": [7, "text", null]}],
          "columns": [], "output": {"name": "rows"})"),
      questionOf(R"(
          "filter": [{"op": "search", "path": "", "children": 1},
                     {"op": "contains", "path": "", "operands": [" word "]}],
          "columns": [], "output": {"name": "rows"})"),
      questionOf(R"(
          "filter": [{"op": "and"}], "limit": 3,
          "order": {"keys": [{"path": "a", "descending": true}], "mostBytes": 1000000},
          "columns": [], "output": {"name": "rows"})"),
      questionOf(R"(
          "filter": [{"op": "or", "children": 2}, {"op": "lt", "path": "n", "operands": [2.5]},
                     {"op": "in", "path": "b.c", "operands": ["id 7"]}],
          "output": {"name": "groups", "limit": 9999, "maxGroups": 9999,
                     "metrics": [{"name": "c", "measure": "records"}]})"),
      questionOf(R"(
          "filter": [{"op": "and"}],
          "output": {"name": "groups", "limit": 9999, "maxGroups": 9999,
                     "keys": [{"name": "a", "path": "a"}],
                     "metrics": [{"name": "c", "measure": "records"}]})"),
      questionOf(R"(
          "filter": [{"op": "exists", "path": "a"}],
          "output": {"name": "groups", "limit": 9999, "maxGroups": 9999,
                     "keys": [{"name": "t", "path": "$time", "bucket": {"seconds": 3600}}],
                     "metrics": [{"name": "s", "measure": "sum", "path": "n"},
                                 {"name": "m", "measure": "max", "path": "a"},
                                 {"name": "d", "measure": "distinct", "path": "b.c"}]})"),
      profileQuestion(64),
  };
  return all;
}

// By the step at which each was first seen.
inline void listNodes(const Spec& node, const std::string& outer,
                      std::multimap<uint64_t, std::string>& nodes) {
  if (!node) return;
  const std::string path = outer + '/' + node["key"].text();
  std::string facts = path;
  for (const std::string_view key : {"records", "isPartial", "traits", "tallies"})
    facts += asText(node[key].normalForm().view());
  nodes.emplace(node["step"].integer(), facts);
  listNodes(node["elements"], path, nodes);
  for (const Spec& member : node["members"].list()) listNodes(member, path, nodes);
}

// Only the order of the steps means anything, so their numbers are left out.
inline std::string describeProfile(const Spec& root) {
  std::multimap<uint64_t, std::string> nodes;
  listNodes(root, "", nodes);
  std::string all;
  for (const auto& [step, facts] : nodes) all += facts;
  return all;
}

struct Answer {
  // Nothing if the query failed.
  std::optional<std::string> rows;
  std::string profile;
  bool usedColumns = false;
};

inline Answer ask(const std::shared_ptr<const Snapshot>& log, const Buffer& request) {
  using State = Execution::State;
  Execution execution(request.view(), std::make_shared<Job>(), makeSink);
  std::string found;
  try {
    const bool ended = attempt([&] {
      execution.add({log});
      for (State state{}; (state = execution.state()) != State::Done;) {
        if (state == State::WantsParts) {
          execution.endPass();
        } else if (state == State::WantsPass) {
          execution.startPass();
          execution.add({log});
        } else {
          for (const Rows& rows : execution.run()) {
            for (size_t row = 0; row < rows.size(); ++row)
              found.append(std::to_string(rows.positions[row])).append(asText(rows[row]));
          }
        }
      }
    });
    if (!ended) return {};
  } catch (const FailureInFile& failure) {
    attempt([&] { std::rethrow_exception(failure.cause); });
    return {};
  }
  const Buffer report = execution.report();
  BytesResolver resolver(report.view());
  const Spec spec(*resolver);
  return {found, describeProfile(spec["profile"]), spec["byColumns"].flag()};
}

}  // namespace cborseek::fuzz
