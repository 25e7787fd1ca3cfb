#include "query/run/request.hpp"

#include "query/sinks/census_sink.hpp"
#include "query/sinks/group_sink.hpp"

namespace cborseek {
namespace {

using Operator = Condition::Operator;

class Parser {
 public:
  explicit Parser(ByteView encoded) : resolver_(encoded), values_(none_) {
    offset_ = resolver_->resolve({}).body;
  }

  uint64_t integer() { return scalar().magnitude; }
  bool flag() { return integer() != 0; }

  TimeRules timeRules() {
    const Scalar unit = scalar();
    std::vector<TimeRules::Shift> zone(integer());
    for (TimeRules::Shift& shift : zone)
      shift = {static_cast<int64_t>(number()), static_cast<int64_t>(number())};
    return {unit.type == Scalar::Type::Null ? std::nullopt
                                            : std::optional(static_cast<TimeUnit>(unit.magnitude)),
            std::move(zone)};
  }

  Condition condition(FieldSet& fields, const TimeRules& times) {
    Condition node;
    node.op = static_cast<Operator>(integer());
    const auto readChildren = [&](FieldSet& theirs) {
      for (uint64_t left = integer(); left != 0; --left)
        node.children.push_back(condition(theirs, times));
    };
    if (!node.testsField()) {
      readChildren(fields);
      return node;
    }
    node.field = fields.add(text());
    for (uint64_t left = integer(); left != 0; --left)
      node.operands.push_back(node.op == Operator::Same ? normalForm() : OwnedScalar(scalar()));
    if (node.op == Operator::Matches) node.pattern = pattern();
    if (node.op == Operator::ElemMatch || node.op == Operator::Search) {
      const auto inner = std::make_shared<FieldSet>();
      readChildren(*inner);
      node.inner = inner;
    }
    node.prepare(times);
    return node;
  }

  void columns(Selection& selection) {
    std::vector<Selection::Column>& columns = selection.columns.emplace();
    for (uint64_t left = integer(); left != 0; --left)
      columns.push_back({text(), selection.fields.add(text())});
  }

  // What may follow the columns of rows.
  void rowExtras(Request& request) {
    Selection& selection = request.selection;
    selection.times = &request.times;
    for (const std::string& path : texts())
      selection.timeFields.push_back(selection.fields.add(path));
    const uint64_t keys = integer();
    if (keys == 0) return;
    Ordering& to = request.ordering.emplace(Ordering());
    while (to.keys.size() < keys) to.keys.push_back({to.fields.add(text()), flag()});
    to.times = &request.times;
    to.reverse = request.options.reverse;
    to.limit = request.limit;
    to.mostBytes = integer();
  }

  void paths(FieldSet& fields) {
    for (const std::string& path : texts()) fields.add(path);
  }

  void aggregation(Aggregation& to) {
    const auto room = std::make_shared<std::atomic<int64_t>>();
    for (uint64_t left = integer(); left != 0; --left) {
      Aggregation::GroupKey key{text(), to.fields.add(text()), {}};
      if (flag()) key.bucket = Bucket{number(), number(), *to.times};
      to.keys.push_back(std::move(key));
    }
    for (uint64_t left = integer(); left != 0; --left) {
      Metric metric{text(), static_cast<Metric::Measure>(integer())};
      if (metric.measure != Metric::Measure::Records) metric.field = to.fields.add(text());
      if (metric.measure >= Metric::Measure::Quantile) metric.quantile = number();
      metric.times = to.times;
      metric.room = room;
      to.metrics.push_back(std::move(metric));
    }
    for (uint64_t left = integer(); left != 0; --left) to.orderBy.push_back({integer(), flag()});
    to.limit = integer();
    to.maxGroups = integer();
    *room = to.mostKept = static_cast<int64_t>(integer());
  }

 private:
  Place next() {
    const Place place{offset_};
    offset_ = values_.read(*resolver_, place);
    return place;
  }

  Scalar scalar() { return readScalar(*resolver_, resolver_->resolve(next())); }
  double number() { return scalar().toDouble(); }
  std::string text() { return std::string(asText(scalar().bytes)); }

  std::vector<std::string> texts() {
    std::vector<std::string> list;
    for (uint64_t left = integer(); left != 0; --left) list.push_back(text());
    return list;
  }

  std::shared_ptr<const Pattern> pattern() {
    const std::string source = text();
    const auto spellings = static_cast<unsigned>(integer());
    const auto parsed = std::make_shared<Pattern>(source, spellings, text());
    parsed->foldsCase = flag();
    parsed->needles = texts();
    parsed->phrases = texts();
    return parsed;
  }

  OwnedScalar normalForm() {
    Buffer normal;
    values_.appendNormal(next(), normal);
    return OwnedScalar({.type = Scalar::Type::Bytes, .bytes = normal.view()});
  }

  BytesResolver resolver_;
  FieldSet none_;
  FieldReader values_;
  uint64_t offset_;
};

// Mirrors `Native.Output`.
enum class Output : uint8_t { Records, Columns, Groups, Census };

}  // namespace

Request::Request(ByteView encoded) {
  Parser parser(encoded);
  options = {parser.flag(), parser.integer(), parser.integer()};
  limit = parser.integer();
  selection.missingAsNull = parser.flag();
  times = parser.timeRules();
  filter.root = parser.condition(filter.fields, times);

  const auto output = static_cast<Output>(parser.integer());
  if (output == Output::Columns) parser.columns(selection);
  if (output <= Output::Columns) parser.rowExtras(*this);
  if (output == Output::Census) parser.paths(census.emplace());
  if (output == Output::Groups) {
    aggregation.emplace(Aggregation()).times = &times;
    parser.aggregation(*aggregation);
    aggregation->missingAsNull = selection.missingAsNull;
  }
}

TimeRules parseTimeRules(ByteView encoded) { return Parser(encoded).timeRules(); }

std::unique_ptr<Sink> Request::makeSink() const {
  if (aggregation) return std::make_unique<GroupSink>(*aggregation);
  if (ordering) return std::make_unique<SortSink>(*ordering);
  if (census) return std::make_unique<CensusSink>(*census, times);
  return std::make_unique<RowSink>(selection, limit);
}

}  // namespace cborseek
