// The scan, on any records, against a plain decode of each.
#include "query/scan.hpp"

#include "plain.hpp"
#include "query/sinks/row_sink.hpp"
#include "read/opening.hpp"
#include "support.hpp"
#include "write/recipe.hpp"

namespace cborseek::fuzz {
namespace {

using Operator = Condition::Operator;

constexpr std::string_view kNeedle = "needle";

struct Case {
  std::vector<std::string_view> steps;
  Operator op;
};

bool passes(const Plain& value, Operator op) {
  if (value.kind != Kind::Text) return false;
  return op == Operator::In ? value.content == kNeedle
                            : value.content.find(kNeedle) != std::string::npos;
}

bool holds(const Plain& value, std::span<const std::string_view> steps, Operator op) {
  const auto inElement = [&](auto test) {
    return value.kind == Kind::Array && std::ranges::any_of(value.children, test);
  };
  if (steps.empty())
    return op == Operator::Exists || passes(value, op) ||
           inElement([&](const Plain& element) { return passes(element, op); });
  const auto inMap = [&](const Plain& map) {
    const Plain* member = map.member(steps[0]);
    return member != nullptr && holds(*member, steps.subspan(1), op);
  };
  return inMap(value) || inElement(inMap);
}

std::vector<uint64_t> scanned(const std::shared_ptr<const Snapshot>& log, const Case& test,
                              bool reverse) {
  std::string path;
  for (const std::string_view step : test.steps) path.append("/").append(step);
  Filter filter;
  filter.root = {.op = test.op, .field = filter.fields.add(path)};
  if (test.op != Operator::Exists)
    filter.root.operands.emplace_back(Scalar::text(asBytes(kNeedle)));
  RowSink sink({.columns = std::vector<Projection::Column>()}, UINT64_MAX);
  // It must take any value, and change no result.
  const Watch::Rules rules{.spelled = {path}};
  Watch watch(test.op == Operator::Contains ? &rules : nullptr);
  Scan scan(filter, sink, watch, {reverse, 1, 4096}, std::make_shared<Job>());
  scan.add({log});

  std::vector<uint64_t> positions;
  while (!scan.done()) {
    for (const Rows& rows : scan.run())
      std::ranges::copy(rows.positions, std::back_inserter(positions));
  }
  if (reverse) std::ranges::reverse(positions);
  return positions;
}

void compareScans(ByteView bytes) {
  const MemorySource source(bytes);
  Reader in(source);
  Recipe recipe;
  recipe.index.stride = 1 + bytes.size() % 5;
  const std::unique_ptr<IndexBuilder> builder = startBuilder(recipe, 0);
  builder->addAll(in, {.refuseFrames = true});
  Buffer file(bytes.first(builder->end()));
  file.append(builder->frame()->bytes().view());
  const auto log = openSnapshot(std::make_shared<MemorySource>(std::move(file)),
                                OpenOptions{.limits = kSmallLimits});

  std::vector<Plain> records;
  Resolver resolver = log->resolver();
  for (uint64_t at = 0; records.size() < log->items().count(); at = skip(resolver.reader(), at)) {
    resolver.enter(at);
    records.push_back(decodePlain(resolver, {at}));
  }

  for (const Case& test : {Case{{"a"}, Operator::In}, Case{{"b", "c"}, Operator::Contains},
                           Case{{"b", "d"}, Operator::Exists}}) {
    const std::vector<uint64_t> found = scanned(log, test, test.op == Operator::Exists);
    require(std::ranges::is_sorted(found) && (found.empty() || found.back() < records.size()));
    for (uint64_t n = 0; n < records.size(); ++n) {
      // What tags mean is for the property tests.
      if (!records[n].hasTags)
        require(std::ranges::binary_search(found, n) == holds(records[n], test.steps, test.op));
    }
  }
}

}  // namespace
}  // namespace cborseek::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace cborseek;
  try {
    fuzz::attempt([&] { fuzz::compareScans({data, size}); });
  } catch (const FailureInFile& failure) {
    fuzz::attempt([&] { std::rethrow_exception(failure.cause); });
  }
  return 0;
}
