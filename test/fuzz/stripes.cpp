// Stripes, and the summaries of older formats. The first byte says what the rest of the input is:
// records to build stripes from, edits to the stripes of a fixed log, or a whole file.
#include <bitset>

#include "base/xxh3.hpp"
#include "index/stripe/hash.hpp"
#include "index/stripe/packing.hpp"
#include "query/estimate.hpp"
#include "questions.hpp"
#include "read/legacy/summaries.hpp"
#include "read/opening.hpp"
#include "read/overview.hpp"
#include "write/recipe.hpp"
#include "write/stripe/soundness.hpp"

namespace cborseek::fuzz {
namespace {

using Operator = Condition::Operator;
using Log = std::shared_ptr<const Snapshot>;

Log openLog(Buffer bytes) {
  return openSnapshot(std::make_shared<MemorySource>(std::move(bytes)),
                      OpenOptions{.limits = kSmallLimits});
}

// A small log gets stripes only if a path is named, and columns only within a share of its size.
// So it gets a last record that is large, and quick to pass over.
Buffer stripedFile(ByteView records) {
  constexpr size_t kBallast = 48 << 10;
  Recipe recipe;
  recipe.summarize = {"b.c"};
  recipe.words = {""};
  const std::unique_ptr<IndexBuilder> builder = startBuilder(recipe, 0);
  const MemorySource source(records);
  Reader in(source);
  builder->addAll(in, {.refuseFrames = true});

  Buffer file(records.first(builder->end()));
  appendHead(file, Kind::Map, 1);
  appendText(file, "ballast");
  appendHead(file, Kind::Bytes, kBallast);
  std::memset(file.extend(kBallast), 1, kBallast);
  builder->add(file.view().subspan(builder->end()));
  file.append(builder->frame()->bytes().view());
  return file;
}

Log withoutFrame(const Buffer& file, const Snapshot& log) {
  return openLog(Buffer(file.view().first(log.data().end)));
}

// Each operator on one field, alone and joined, with values that its summary names.
std::vector<Filter> filtersFor(Summaries& summaries, const std::string& path) {
  FieldSet fields;
  fields.add(path);
  std::vector<OwnedScalar> operands{OwnedScalar(Scalar::integer(7)),
                                    OwnedScalar(Scalar::time({1'709'298'000, 0}))};
  if (const FieldSummary* summary = summaries.field(fields, 0)) {
    if (!summary->values().empty()) operands.emplace_back(summary->values().back());
    for (const FieldSummary::Range& range : summary->ranges((*summary)[0]))
      operands.emplace_back(range.family == Family::Text ? range.most : range.least);
  }

  std::vector<Filter> filters;
  const auto add = [&](Condition root) { filters.push_back({fields, std::move(root)}); };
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
  require(!read || (matches >= bounds.least && matches <= bounds.most));
}

void checkEstimates(const Snapshot& log, const std::string& path, bool truthful) {
  overviewOf(log);
  const std::shared_ptr<Summaries> summaries = Summaries::of(log);
  if (!summaries || summaries->blocks().empty()) return require(!truthful);
  const std::span<const Block> blocks = summaries->blocks();
  for (const Filter& filter : filtersFor(*summaries, path)) {
    const std::vector<Estimate> estimates = estimate(filter, *summaries, {0, blocks.size()});
    for (size_t i = 0; truthful && i < blocks.size(); ++i)
      requireWithin(estimates[i], filter, log, blocks[i]);
  }
}

void stripeRecords(ByteView records) {
  const Buffer file = stripedFile(records);
  const Log log = openLog(file);
  const Log plain = withoutFrame(file, *log);
  require(faultsInStripes(*log).empty());
  checkEstimates(*log, "a", true);
  const auto compare = [&](const Buffer& question) {
    const Answer found = ask(log, question);
    const Answer expected = ask(plain, question);
    // Stripes may spare a query the record on which a scan fails.
    require(!expected.rows || (found.rows == expected.rows && found.profile == expected.profile));
  };
  std::ranges::for_each(questions(), compare);
  compare(profileQuestion(20));
}

// Two blocks, with columns of each meaning, both dense and sparse.
Buffer sampleRecords() {
  constexpr std::array kValues{"7",    "\"text\"", "null",           "[1, 9]",
                               "true", "-1.5",     "\"a word here\""};
  std::string text;
  for (size_t n = 0; n < Block::kMostItems + 40; ++n) {
    const std::string number = std::to_string(n * 37 % 200);
    text += std::string(R"({"a": )") + kValues.at(n % kValues.size());
    if (n % 3 == 0) text += R"(, "b": {"c": "id )" + number + "\"}";
    if (n % 2 == 0) text += R"(, "n": )" + number + ".25";
    if (n % 13 == 0)
      text += R"(, "ts": "2025-01-01T)" + std::to_string(10 + n / 60) + ':' +
              std::to_string(10 + n % 50) + ":00Z\"";
    text += "}\n";
  }
  return fromJson(text);
}

// A log of one stripe, taken apart.
struct Sample {
  Sample() {
    const Stripes stripes(*log);
    coverage = stripes.coverage();
    head = stripes.heads()[0];
    std::bitset<kPieceKinds> kinds;
    for (const StripePiece& piece : stripes.heads()[0].pieces) {
      pieces.push_back(stripes.load(0, piece).value());
      kinds.set(static_cast<size_t>(piece.kind));
    }
    const Log plain = withoutFrame(file, *log);
    size_t byColumns = 0;
    for (const Buffer& question : questions()) {
      answers.push_back(ask(plain, question).rows.value());
      byColumns += ask(log, question).usedColumns ? 1 : 0;
    }
    // Otherwise edits would miss some readers.
    require(kinds.all() && byColumns >= 4);
  }

  const Buffer file = stripedFile(sampleRecords().view());
  const Log log = openLog(file);
  Coverage coverage;
  StripeHead head;
  std::vector<Buffer> pieces;
  std::vector<std::string> answers;
};

// Mirrored in stripes.seeds.mjs.
struct ByteEdit {
  enum Action : uint8_t { kSet, kAdd, kInsert, kRemove, kActions };

  void applyTo(Buffer& bytes) const {
    if (bytes.empty()) return;
    // Most pieces have their counts at the start or at the end.
    const auto size = static_cast<int64_t>(bytes.size());
    const auto at = static_cast<size_t>((offset % size + size) % size);
    Buffer edited(bytes.view().first(at));
    const auto chosen = static_cast<Action>(action % kActions);
    if (chosen != kRemove) edited.push(chosen == kAdd ? bytes.data()[at] + byte : byte);
    edited.append(bytes.view().subspan(chosen == kInsert ? at : at + 1));
    bytes = std::move(edited);
  }

  // A piece, or the directory, which comes after the last.
  uint8_t target;
  uint8_t action;
  int16_t offset;
  uint8_t byte;
};

void fitOwnHash(uint8_t* bytes, size_t size, uint64_t seed = 0) {
  if (size < sizeof(uint64_t)) return;
  const ByteView body(bytes, size - sizeof(uint64_t));
  store(bytes + body.size(), xxh64(body, seed));
}

void fitHashes(StripePiece& piece, Buffer& bytes, size_t blocks) {
  piece.size = bytes.size();
  if (piece.kind < PieceKind::ValueFilter) {
    piece.hash = xxh3(bytes.view());
    return;
  }
  for (size_t at = 0; at + rowBytes(blocks) <= bytes.size(); at += rowBytes(blocks))
    fitOwnHash(bytes.data() + at, rowBytes(blocks), piece.hash + at);
}

// The edited bytes get the hashes that they need to be parsed at all.
Log editedLog(const Sample& sample, ByteView edits) {
  const auto applyEdits = [&](size_t target, Buffer& bytes) {
    for (size_t at = 0; at + sizeof(ByteEdit) <= edits.size(); at += sizeof(ByteEdit)) {
      const auto edit = load<ByteEdit>(&edits[at]);
      if (edit.target % (sample.pieces.size() + 1) == target) edit.applyTo(bytes);
    }
  };
  BuiltStripe stripe{sample.head, {}};
  for (size_t number = 0; number < sample.pieces.size(); ++number) {
    Buffer bytes = sample.pieces[number];
    applyEdits(number, bytes);
    fitHashes(stripe.head.pieces[number], bytes, stripe.head.blocks.size());
    stripe.pieces.append(bytes.view());
  }

  const uint64_t end = sample.log->data().end;
  const PositionList items = sample.log->items().copy().positions;
  const NodeList nodes;
  FrameContent content{items.stride(), end, items.view(), nodes, {}, {}};
  StripeStore(sample.coverage, "").describe(content.extensions, &stripe, end, {});
  Buffer& directory =
      std::ranges::find(content.extensions, kStripesExtension.name, &Extension::name)->bytes;
  applyEdits(sample.pieces.size(), directory);
  fitOwnHash(directory.data(), directory.size());

  Buffer file(sample.file.view().first(end));
  file.append(FrameDraft(content).bytes().view());
  return openLog(std::move(file));
}

// Enough seeks that it loads the sizes of the records.
void seekRecords(const Log& log, bool truthful) {
  Navigator navigator(log);
  Reader in(log->source());
  uint64_t offset = 0;
  std::vector<uint64_t> offsets(log->items().count());
  for (uint64_t& next : offsets) next = std::exchange(offset, skip(in, offset));
  for (size_t seek = 0; seek < 400; ++seek) {
    const size_t position = seek * 211 % offsets.size();
    require(navigator.item(position) == offsets[position] || !truthful);
  }
}

// Edits that the soundness checks accept must change no answer.
void editStripes(ByteView edits) {
  static const Sample sample;
  const Log log = editedLog(sample, edits);
  const bool isSound = faultsInStripes(*log).empty();
  require(isSound || edits.size() >= sizeof(ByteEdit));
  for (size_t number = 0; number < questions().size(); ++number) {
    const Answer found = ask(log, questions()[number]);
    require(found.rows == sample.answers[number] || !isSound);
  }
  require(attempt([&] { seekRecords(log, isSound); }) || !isSound);
  attempt([&] { checkEstimates(*log, "b.c", false); });
}

void loadFile(ByteView bytes) {
  Buffer file(bytes);
  const ExtensionDirectory extensions = openLog(file)->extensions();
  for (const auto& [name, entry] : extensions) {
    if (name == kStripesExtension.name || name == kChecksumsExtension.name ||
        name.starts_with("summary:") || name.starts_with("words:"))
      fitOwnHash(file.data() + entry.bytes.begin, entry.bytes.size());
  }
  // The frame's own hash would refuse any change to it.
  const auto log = openSnapshot(std::make_shared<MemorySource>(std::move(file)),
                                OpenOptions{.limits = kSmallLimits, .checked = false});
  attempt([&] { checkEstimates(*log, "id", false); });
  attempt([&] { requireSoundStripes(*log); });
  legacy::damagedPaths(*log);
  for (const Buffer& question : questions()) ask(log, question);
  if (log->itemsIndexed()) resumeBuilder({}, *log)->frame();
}

}  // namespace
}  // namespace cborseek::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace cborseek;
  if (size == 0) return 0;
  const ByteView rest(data + 1, size - 1);
  if (data[0] == 'r') fuzz::attempt([&] { fuzz::stripeRecords(rest); });
  else if (data[0] == 'f') fuzz::attempt([&] { fuzz::loadFile(rest); });
  else fuzz::editStripes(rest);
  return 0;
}
