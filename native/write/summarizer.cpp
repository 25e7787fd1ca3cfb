#include "write/summarizer.hpp"

#include "index/summary/packing.hpp"

namespace cborseek {
namespace {

// What a field may spend on defining values. Tallies pay only where values recur between blocks.
constexpr size_t kDefinedBytesAtFirst = size_t{8} << 10;
constexpr size_t kDefinedBytesPerBlock = 32;

FieldSet fieldsOf(std::span<const std::string> paths) {
  FieldSet fields;
  for (const std::string& path : paths) fields.add(path);
  return fields;
}

std::string normalFormOf(const OwnedScalar& value) {
  Buffer out;
  appendScalar(out, value.view());
  return std::string(asText(out.view()));
}

void startEntry(Buffer& out, SummaryForm form, const BlockValues& values) {
  appendCount(out, static_cast<uint64_t>(form));
  if (form == SummaryForm::Unknown) return;
  appendCount(out, values.missing());
  appendCount(out, values.singles() ? 1 : 0);
}

// A record that cannot be resolved is still well-formed, so it is for a query to report.
template <class Read>
bool succeeds(Read read) {
  try {
    read();
    return true;
  } catch (const Error& error) {
    if (error.code == code::kFileChanged) throw;
    return false;
  }
}

}  // namespace

Summarizer::Summarizer(std::span<const std::string> paths)
    : paths_(fieldsOf(paths)), fields_(paths_.size()) {}

void Summarizer::followVersions(const Snapshot& log) {
  for (size_t number = 0; number < fields_.size(); ++number)
    fields_[number].open.version = summaryVersion(log, paths_.path(number));
}

bool Summarizer::adopt(const Snapshot& log, std::span<const Block> blocks, size_t kept) {
  if (summarizedPaths(log).size() != fields_.size()) return fields_.empty();
  std::vector<Field> adopted(fields_.size());
  for (size_t number = 0; number < adopted.size(); ++number) {
    std::optional<Buffer> packed = loadWholeSummary(log, paths_.path(number), blocks);
    if (!packed) return false;
    const std::optional<FieldSummary> summary = FieldSummary::unpack(packed->view(), blocks);
    if (!summary) return false;

    const FieldSummary::Mark mark = summary->markBefore(kept);
    Field& field = adopted[number];
    field.packed = std::move(*packed);
    field.packed.truncate(mark.bytes);
    field.filters = summary->filterPlaces(kept);
    field.blocks = kept;
    for (const OwnedScalar& value : summary->values().first(mark.values))
      field.define(normalFormOf(value));
    if (field.numbers.size() != mark.values) return false;
  }
  fields_ = std::move(adopted);
  followVersions(log);
  return true;
}

void Summarizer::add(Resolver& resolver, uint64_t record) {
  if (fields_.empty()) return;
  blockOpen_ = true;
  if (batch_.size() != 0 && !batch_.hasRoomAt(record)) catchUp();
  if (batch_.size() == 0 && !succeeds([&] { batch_.start(resolver, record); })) return spoilBlock();
  // While a log is written, what a dictionary's id means is known for one record at a time.
  const bool isTagged = static_cast<Kind>(resolver.reader().byte(record) >> 5) == Kind::Tag;
  const auto run = isTagged ? std::span<const Layouts::Fit>() : batch_.fit(record, 1);
  batch_.add({0, record, 0, run.empty() || run[0].mayHaveTags ? nullptr : run.data()});
}

void Summarizer::catchUp() {
  if (batch_.size() == 0) return;
  batch_.selection.selectFirst(batch_.size());
  vectors_.fill();
  for (size_t number = 0; number < fields_.size(); ++number) {
    BlockValues& values = fields_[number].open;
    if (!succeeds([&] { values.add(vectors_, number); })) values.spoil();
  }
  batch_.clear();
}

void Summarizer::endBlock() {
  catchUp();
  for (Field& field : fields_) {
    for (std::string& value : field.pack(field.packed, field.filters))
      field.define(std::move(value));
    ++field.blocks;
    field.open.clear();
  }
  blockOpen_ = false;
}

void Summarizer::spoilBlock() {
  for (Field& field : fields_) field.open.spoil();
}

Buffer Summarizer::wholeSummary(size_t number) const {
  Buffer out = fields_.at(number).packed;
  appendOwnHash(out);
  return out;
}

void Summarizer::describe(std::vector<Extension>& extensions) const {
  for (size_t number = 0; number < fields_.size(); ++number) {
    const Field& field = fields_[number];
    const std::string_view path = paths_.path(number);
    // With room for the last block, which spares a second copy.
    Buffer out;
    out.room(field.packed.size() + (size_t{64} << 10));
    out.append(field.packed.view());
    std::vector<FilterPlace> filters = field.filters;
    if (blockOpen_) field.pack(out, filters);
    appendOwnHash(out);
    // The readers of version 1 know no rows.
    auto split = field.open.version == 1 ? std::nullopt : splitFilters(out.view(), filters);
    extensions.push_back({summaryName(path), field.open.version,
                          split ? std::move(split->summary) : std::move(out)});
    if (split)
      extensions.push_back({filterRowsName(path), kFilterRowsVersion, std::move(split->rows)});
  }
}

void Summarizer::describeSettled(std::vector<SettledExtension>& extensions) const {
  for (size_t number = 0; number < fields_.size(); ++number)
    extensions.push_back({summaryName(paths_.path(number)), fields_[number].open.version,
                          fields_[number].packed.view()});
}

void Summarizer::Field::define(std::string normalForm) {
  definedBytes += normalForm.size();
  numbers.try_emplace(std::move(normalForm), static_cast<uint32_t>(numbers.size()));
}

std::vector<std::string> Summarizer::Field::pack(Buffer& out,
                                                 std::vector<FilterPlace>& places) const {
  const size_t start = out.size();
  if (!open.spoiled()) {
    if (auto defined = packTallies(out)) return std::move(*defined);
    startEntry(out, SummaryForm::Ranges, open);
    if (const std::optional<size_t> lines = open.packRanges(out)) {
      if (*lines != 0) places.push_back({out.size(), *lines});
      return {};
    }
  }
  out.truncate(start);
  startEntry(out, SummaryForm::Unknown, open);
  return {};
}

std::optional<std::vector<std::string>> Summarizer::Field::packTallies(Buffer& out) const {
  if (!open.tallied()) return {};
  std::vector<std::string> defined;
  size_t spent = definedBytes;
  Buffer counts;
  for (const BlockValues::Tally& tally : open.tallies()) {
    std::string value = normalFormOf(tally.value);
    const auto known = numbers.find(value);
    appendCount(counts, known != numbers.end() ? known->second : numbers.size() + defined.size());
    appendCount(counts, tally.records);
    if (known != numbers.end()) continue;
    spent += value.size();
    defined.push_back(std::move(value));
  }
  if (spent > kDefinedBytesAtFirst + blocks * kDefinedBytesPerBlock) return {};

  startEntry(out, SummaryForm::Tallies, open);
  appendCount(out, defined.size());
  for (const std::string& value : defined) out.append(value);
  appendCount(out, open.tallies().size());
  out.append(counts.view());
  return defined;
}

}  // namespace cborseek
