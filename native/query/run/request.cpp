#include "query/run/request.hpp"

namespace cborseek {
namespace {

using Operator = Condition::Operator;

std::shared_ptr<const Pattern> patternOf(const Spec& spec) {
  const auto pattern = std::make_shared<Pattern>(spec["source"].text(),
                                                 static_cast<unsigned>(spec["spellings"].integer()),
                                                 spec["wideSource"].text());
  pattern->foldsCase = spec["foldsCase"].flag();
  pattern->needles = spec["needles"].texts();
  pattern->phrases = spec["phrases"].texts();
  return pattern;
}

// Takes one node and all below it from the front of `nodes`.
Condition takeCondition(std::span<const Spec>& nodes, FieldSet& fields) {
  if (nodes.empty()) throw std::logic_error("a request's filter is cut short");
  const Spec spec = nodes.front();
  nodes = nodes.subspan(1);
  Condition node;
  node.op = spec["op"].named<Operator>({"and", "or", "not", "exists", "same", "type", "size",
                                        "elemMatch", "search", "in", "lt", "lte", "gt", "gte",
                                        "startsWith", "contains", "matches"});
  const auto takeChildren = [&](FieldSet& theirs) {
    for (uint64_t left = spec["children"].integer(); left != 0; --left)
      node.children.push_back(takeCondition(nodes, theirs));
  };
  if (!node.testsField()) {
    takeChildren(fields);
    return node;
  }

  node.field = fields.add(spec["path"].text());
  node.numericText = spec["numericText"].flag();
  node.readsPrinted = spec["printed"].flag();
  node.isDerived = fields.isDerived(node.field);
  for (const Spec& operand : spec["operands"].list()) {
    if (node.op != Operator::Same) node.operands.emplace_back(operand.scalar());
    else
      node.operands.emplace_back(
          Scalar{.type = Scalar::Type::Bytes, .bytes = operand.normalForm().view()});
  }
  if (const Spec pattern = spec["pattern"]) node.pattern = patternOf(pattern);
  if (spec["children"]) {
    const auto inner = std::make_shared<FieldSet>(fields.rules());
    takeChildren(*inner);
    node.inner = inner;
  }
  node.prepare(fields.rules().times);
  const auto isTime = [](const OwnedScalar& operand) {
    return operand.type() == Scalar::Type::Instant;
  };
  if (node.op == Operator::Exists ||
      (node.testsValues() && node.times != nullptr && std::ranges::all_of(node.operands, isTime)))
    fields.useAsTime(node.field);
  return node;
}

Projection projectionOf(const Spec& request, const ValueRules& rules) {
  Projection projection{FieldSet(rules)};
  for (const std::string& path : request["omitted"].texts())
    projection.omitted.push_back(projection.fields.add(path));
  projection.missingAsNull = request["missingAsNull"].flag();
  if (!request["columns"]) return projection;
  projection.fields.notesGaps = projection.missingAsNull;
  std::vector<Projection::Column>& columns = projection.columns.emplace();
  for (const Spec& column : request["columns"].list())
    columns.push_back({column["name"].text(), projection.fields.add(column["path"].text())});
  return projection;
}

Ordering orderingOf(const Spec& order, const Request& request) {
  Ordering ordering{FieldSet(request.rules)};
  for (const Spec& key : order["keys"].list()) {
    ordering.keys.push_back({ordering.fields.add(key["path"].text()), key["descending"].flag()});
    ordering.fields.useAsTime(ordering.keys.back().field);
  }
  ordering.reverse = request.options.reverse;
  ordering.limit = request.limit.value_or(UINT64_MAX);
  ordering.mostBytes = order["mostBytes"].integer();
  return ordering;
}

Latest latestOf(const Spec& spec, const ValueRules& rules) {
  Latest latest{{FieldSet(rules)}, spec["mostBytes"].integer()};
  latest.grouping.keys.push_back({"", latest.grouping.fields.add(spec["path"].text()), {}});
  return latest;
}

std::optional<Bucket> bucketOf(const Spec& key, const ValueRules& rules) {
  if (const Spec period = key["calendar"])
    return Bucket(period.named<Bucket::Period>({"day", "week", "month"}), rules);
  if (const Spec bucket = key["bucket"])
    return Bucket(bucket["width"].number(), bucket["seconds"].number(), rules);
  return {};
}

Metric metricOf(const Spec& spec, Aggregation& aggregation) {
  Metric metric{spec["name"].text(),
                spec["measure"].named<Metric::Measure>({"records", "count", "sum", "min", "max",
                                                        "mean", "distinct", "quantile",
                                                        "roughQuantile", "first", "last"})};
  if (const Spec path = spec["path"]) metric.field = aggregation.fields.add(path.text());
  metric.quantile = spec["q"].number();
  metric.rules = &aggregation.fields.rules();
  if (spec["path"]) metric.role = aggregation.fields.roleOf(metric.field);
  return metric;
}

}  // namespace

Request::Request(ByteView encoded)
    : bytes_(encoded), resolver_(bytes_.view()), output(Spec(*resolver_)["output"]) {
  const Spec spec(*resolver_);
  options = {.reverse = spec["reverse"].flag(),
             .threads = spec["threads"].integer(),
             .grain = spec["grain"].integer(),
             .testsAll = spec["testsAll"].flag()};
  rules = valueRulesOf(spec["rules"]);
  filter.fields = FieldSet(rules);
  const std::vector<Spec> listed = spec["filter"].list();
  std::span<const Spec> nodes = listed;
  filter.root = takeCondition(nodes, filter.fields);
  projection = projectionOf(spec, rules);
  if (spec["limit"]) limit = spec["limit"].integer();
  if (spec["latest"]) latest = latestOf(spec["latest"], rules);
  if (const Spec order = spec["order"]) ordering = orderingOf(order, *this);
  if (const Spec watch = spec["watch"]) {
    watching.emplace();
    for (const std::string& path : watch["alsoTested"].texts()) filter.fields.add(path);
    for (const std::string& path : watch["spelled"].texts()) watching->spelled.insert(path);
  }
}

ValueRules valueRulesOf(const Spec& rules) {
  std::vector<TimeRules::Shift> zone;
  const std::vector<Spec> shifts = rules["zone"].list();
  for (size_t at = 0; at + 1 < shifts.size(); at += 2)
    zone.push_back(
        {static_cast<int64_t>(shifts[at].number()), static_cast<int64_t>(shifts[at + 1].number())});
  std::optional<TimeUnit> unit;
  if (rules["unit"]) unit = rules["unit"].named<TimeUnit>({"s", "ms", "us", "ns"});
  return {{unit, std::move(zone)},
          rules["numericText"].flag(),
          {rules["timeField"].text(), rules["levelField"].text(), rules["messageField"].text()}};
}

Aggregation aggregationOf(const Request& request) {
  const Spec& spec = request.output;
  Aggregation to{FieldSet(request.rules)};
  for (const Spec& key : spec["keys"].list()) {
    to.keys.push_back({key["name"].text(), to.fields.add(key["path"].text()),
                       bucketOf(key, request.rules), key["pattern"].flag()});
    if (to.keys.back().bucket) to.fields.useAsTime(to.keys.back().field);
  }
  if (const Spec filled = spec["filled"]) {
    const auto timeAt = [&](std::string_view key) {
      return filled[key] ? request.rules.times.instantOf(filled[key].scalar()) : std::nullopt;
    };
    to.filled = {timeAt("since"), timeAt("until")};
  }
  for (const Spec& metric : spec["metrics"].list()) to.metrics.push_back(metricOf(metric, to));
  for (const Spec& key : spec["orderBy"].list())
    to.orderBy.push_back({key["column"].integer(), key["descending"].flag()});
  to.limit = spec["limit"].integer();
  to.maxGroups = spec["maxGroups"].integer();
  to.mostKept = static_cast<int64_t>(spec["mostKept"].integer());
  to.missingAsNull = request.projection.missingAsNull;
  return to;
}

}  // namespace cborseek
