// Summaries: any bytes as an extension, and the estimates of any records against the truth.
#include <cstdlib>

#include "index/stripe/packing.hpp"
#include "query/estimate.hpp"
#include "read/overview.hpp"
#include "support.hpp"
#include "write/recipe.hpp"
#include "write/summary_check.hpp"

namespace cborseek::fuzz {
namespace {

using Operator = Condition::Operator;

Recipe summarizing() {
  Recipe recipe;
  recipe.summarize = {"a", "b.c"};
  return recipe;
}

std::unique_ptr<Snapshot> openLog(Buffer bytes) {
  return std::make_unique<Snapshot>(std::make_shared<MemorySource>(std::move(bytes)),
                                    OpenOptions{.limits = kSmallLimits});
}

// Each operator on the first field, alone and joined, with values that its summary names.
std::vector<Filter> filtersFor(Summaries& summaries) {
  std::vector<OwnedScalar> operands{OwnedScalar(Scalar::integer(7)),
                                    OwnedScalar(Scalar::time({1'709'298'000, 0}))};
  if (const FieldSummary* summary = summaries.field("a")) {
    if (!summary->values().empty()) operands.push_back(summary->values().back());
    for (const FieldSummary::Range& range : summary->ranges((*summary)[0]))
      operands.push_back(range.family == Family::Text ? range.most : range.least);
  }

  std::vector<Filter> filters;
  const auto add = [&](Condition root) {
    filters.push_back({{}, std::move(root)});
    filters.back().fields.add("a");
  };
  add({.op = Operator::Exists});
  for (const OwnedScalar& operand : operands) {
    const auto test = [&](Operator op) {
      static const TimeRules rules;
      Condition condition{.op = op, .operands = {operand}};
      condition.prepare(rules);
      return condition;
    };
    add(test(Operator::In));
    add(test(Operator::Greater));
    const Condition notLess{Operator::Not, {test(Operator::Less)}};
    add({Operator::And, {test(Operator::LessOrEqual), notLess}});
    if (operand.view().type == Scalar::Type::Text) add(test(Operator::StartsWith));
  }
  return filters;
}

void requireWithin(Estimate bounds, const Filter& filter, const Snapshot& log, const Block& block) {
  Resolver resolver = log.resolver();
  FieldReader fields(filter.fields);
  uint64_t matches = 0;
  const bool read = attempt([&] {
    for (uint64_t offset = block.bytes.begin; offset < block.bytes.end;) {
      resolver.enter(offset);
      offset = fields.read(resolver, {offset});
      matches += filter.root.holds(fields) ? 1 : 0;
    }
  });
  if (read && (matches < bounds.least || matches > bounds.most)) std::abort();
}

void useSummaries(const Snapshot& log, bool truthful) {
  overviewOf(log);
  Summaries& summaries = Summaries::of(log);
  const std::span<const Block> blocks = summaries.blocks();
  for (const Filter& filter : filtersFor(summaries)) {
    const std::vector<Estimate> estimates = estimate(filter, summaries, {0, blocks.size()});
    for (size_t i = 0; truthful && i < blocks.size(); ++i)
      requireWithin(estimates[i], filter, log, blocks[i]);
  }
  const BlockReport report = checkBlocks(log);
  if (truthful && (report.unreadable || !report.mismatched.empty())) std::abort();
  if (log.itemsIndexed()) resumeBuilder({}, log)->frame();
}

void summarizeRecords(ByteView bytes) {
  const MemorySource source(bytes);
  Reader in(source);
  const std::unique_ptr<IndexBuilder> builder = startBuilder(summarizing(), 0);
  builder->addAll(in, {});
  Buffer file(bytes.first(builder->end()));
  file.append(builder->frame().view());
  useSummaries(*openLog(std::move(file)), true);
}

// The input is a whole file. Its extensions get the hashes that they need to be parsed at all.
void loadFile(ByteView bytes) {
  Buffer file(bytes);
  const ExtensionDirectory extensions = openLog(file)->extensions();
  for (const auto& [name, entry] : extensions) {
    if (entry.bytes.size() < sizeof(uint64_t)) continue;
    Buffer fitted(bytes.subspan(entry.bytes.begin, entry.bytes.size() - sizeof(uint64_t)));
    appendOwnHash(fitted);
    std::ranges::copy(fitted.view(), file.data() + entry.bytes.begin);
  }
  useSummaries(*openLog(std::move(file)), false);
}

}  // namespace
}  // namespace cborseek::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace cborseek;
  fuzz::attempt([&] { fuzz::summarizeRecords({data, size}); });
  fuzz::attempt([&] { fuzz::loadFile({data, size}); });
  return 0;
}
