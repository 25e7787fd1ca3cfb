#include "write/stripe/stripe_build.hpp"

#include <cmath>

#include "storage/file_source.hpp"
#include "write/stripe/column_packer.hpp"

namespace cborseek {
namespace {

// Shares of a stripe's records. The first leaves a little of 8% for the frame's own bytes.
constexpr double kBudgetShare = 0.079;
constexpr double kSizesShare = 0.015;
constexpr double kDictionaryShare = 0.03;

// What each kind of piece is worth, for a field that every record has.
constexpr double kSummaryWorth = 8;
constexpr double kTimeColumnWorth = 16;
constexpr double kIdFilterWorth = 3;
constexpr double kIdOrNumberColumnWorth = 1.5;
constexpr double kColumnWorth = 1;
constexpr double kProseColumnWorth = 0.25;
constexpr double kOtherFilterWorth = 0.0625;

uint64_t shareOf(const StripeHead& head, double share) {
  return static_cast<uint64_t>(static_cast<double>(head.bytes().size()) * share);
}

bool isNamedLikeId(std::string_view path) {
  return path.size() >= 2 && sameInAnyCase(path.substr(path.size() - 2), "id");
}

}  // namespace

StripeBuild::StripeBuild(std::vector<Block> blocks, const Coverage& coverage, Dictionary dictionary,
                         ReadData read)
    : head_(StripeHead::bare(std::move(blocks))),
      coverage_(coverage),
      budget_(coverage.isAutomatic ? shareOf(head_, kBudgetShare) : 0),
      definitions_(std::move(dictionary)),
      read_(std::move(read)),
      shredder_(shareOf(head_, kDictionaryShare)),
      words_(coverage.words.size()) {
  for (const std::string& path : coverage.fields) {
    named_.add(path);
    // Where records name it in several ways, no stored field's summary stands for the role.
    for (const Role role : {Role::Time, Role::Level}) {
      if (roleNameOf(role, path) != nullptr) named_.add(pathOf(role));
    }
  }
  namedValues_.resize(named_.size());
  for (const std::string& path : coverage.words) wordFields_.push_back(named_.add(path));
  if (named_.size() != 0) reader_.emplace(named_);
}

bool StripeBuild::step() {
  const size_t step = steps_++;
  const size_t blocks = head_.blocks.size();
  if (step < blocks) addBlock(step);
  else if (step == blocks) listFields();
  else offerField(fields_[step - blocks - 1]);
  return steps_ <= blocks + fields_.size();
}

void StripeBuild::addBlock(size_t number) {
  constexpr uint64_t kLargestBlock = uint64_t{64} << 20;
  const Block& block = head_.blocks[number];
  if (block.bytes.size() > kLargestBlock)
    throw Error(code::kLimit, "a record is too large to describe");
  bytes_.clear();
  read_(block.bytes, bytes_);
  const size_t size = bytes_.size();
  std::memset(bytes_.extend(LoadedBlock::kSlack), 0, LoadedBlock::kSlack);
  const MemorySource source(bytes_.view().first(size), block.bytes.begin);
  Resolver resolver(Reader(source), definitions_, {.maxDepth = kDepthCeiling});
  definitions_.dictionary().scanTo(resolver.reader(), block.bytes.end);

  const LoadedBlock loaded{number, bytes_.view(), block.bytes.begin, resolver};
  addRecords(loaded, block);
  shredder_.endBlock(loaded);
  sizes_.endBlock(number);
  for (FieldValues& values : namedValues_) values.endBlock(number);
  for (WordCollector& words : words_) words.endBlock();
}

void StripeBuild::addRecords(const LoadedBlock& loaded, const Block& block) {
  uint64_t offset = block.bytes.begin;
  Row row = 0;
  const auto add = [&](uint64_t size, const Layouts::Fit* fit) {
    if (size > block.bytes.end - offset) failFileChanged();
    if (coverage_.isAutomatic) shredder_.add(loaded, row, offset, layouts_, fit);
    if (reader_) addNamed(loaded, row, offset, fit);
    sizes_.addPlain(row++, {PlainValue::Kind::Count, 0, {Cell::Type::Integer, 0, size}}, nullptr);
    offset += size;
  };
  while (row < block.items.size()) {
    const std::span<const Layouts::Fit> run =
        layouts_.awake()
            ? layouts_.fit(loaded.window.subspan(offset - loaded.origin), block.items.size() - row)
            : std::span<const Layouts::Fit>();
    for (const Layouts::Fit& fit : run) add(fit.size, &fit);
    if (run.empty()) add(skip(loaded.resolver.reader(), offset) - offset, nullptr);
  }
  if (offset != block.bytes.end) failFileChanged();
}

void StripeBuild::addNamed(const LoadedBlock& block, Row row, uint64_t offset,
                           const Layouts::Fit* fit) {
  if (!reader_) return;
  FieldReader& reader = *reader_;
  size_t field = 0;
  try {
    block.resolver.enter(offset);
    if (fit != nullptr) reader.adopt(block.resolver, offset, layouts_, *fit);
    else reader.look(block.resolver, {offset});
    for (; field < namedValues_.size(); ++field) {
      const Found found = reader.find(field);
      if (found.places.empty()) continue;
      const size_t at = found.places[0].offset - block.origin;
      const bool isStored = !found.spread && found.meaning == nullptr && found.places[0].isPlain();
      const PlainValue value =
          isStored ? PlainValue::of(block.window, at) : PlainValue{PlainValue::Kind::Other, 0, {}};
      if (value.kind != PlainValue::Kind::Other)
        namedValues_[field].addPlain(row, value, &block.window[at]);
      else namedValues_[field].addFound(row, reader, found);
    }
    for (size_t number = 0; number < words_.size(); ++number)
      words_[number].add(reader, wordFields_[number]);
  } catch (const Error&) {
    for (; field < namedValues_.size(); ++field) namedValues_[field].addUnknown(row);
    for (WordCollector& words : words_) words.spoilBlock();
  }
}

void StripeBuild::listFields() {
  using Extent = StripePath::Extent;
  // A key with a dot has the same path as a nested one. Such a path has no values of its own.
  std::map<std::string_view, std::pair<size_t, Shredder::Path*>> listed;
  if (coverage_.isAutomatic) head_.paths.clear();
  for (Shredder::Path& path : shredder_.paths()) {
    if (!path.isListed || !coverage_.isAutomatic) continue;
    const auto [known, isNew] = listed.try_emplace(path.text, head_.paths.size(), &path);
    if (isNew) head_.paths.push_back({path.text, Extent::Closed});
    else known->second.second = nullptr;
    if (path.isOpen) head_.paths[known->second.first].extent = Extent::Open;
  }
  for (size_t field = 0; field < named_.size(); ++field) {
    const std::string& path = named_.path(field);
    if (!head_.numberOf(path)) head_.paths.push_back({path, Extent::Named});
    if (field >= namedValues_.size()) continue;
    fields_.push_back({path, &namedValues_[field], shredder_.oddBlocks(), true});
    listed.erase(path);
  }
  for (const auto& [text, place] : listed) {
    const Shredder::Path* path = place.second;
    if (path != nullptr && path->values && path->values->isUseful())
      fields_.push_back({path->text, path->values.get(), shredder_.spoiledFor(*path), false});
  }
  offerWholeRecords();
}

void StripeBuild::offerWholeRecords() {
  for (size_t number = 0; number < words_.size(); ++number)
    offerFilters(PieceKind::WordFilter, coverage_.words[number], PieceChoice::kRequired,
                 words_[number].filters(), nullptr);
  if (!coverage_.isAutomatic) return;

  sizes_.finish(head_.blocks.size(), 0);
  if (std::optional<PackedColumn> sizes =
          packColumn(sizes_, head_.blocks, shareOf(head_, kSizesShare)))
    choice_.offer(PieceKind::Sizes, "", PieceChoice::kRequired, std::move(sizes->bytes));
  Profile* profile = shredder_.profile();
  Buffer packed;
  if (profile != nullptr && packProfile(*profile, packed) && packed.size() <= budget_ / 4)
    choice_.offer(PieceKind::Profile, "", PieceChoice::kFirst, std::move(packed));
}

void StripeBuild::offerField(Field& field) {
  // With fewer values than this, a column finds one about as fast as a filter would.
  constexpr size_t kManyEntries = 1024;
  const auto& [path, values, spoiled, isNamed, unused] = field;
  values->finish(head_.blocks.size(), spoiled);
  // A field is asked about as often as it occurs.
  const double presence =
      static_cast<double>(values->size()) / static_cast<double>(head_.items().size());
  const bool isTime = roleNameOf(Role::Time, path) != nullptr;
  SummaryPacker& summary = field.summary.emplace(*values, head_.blocks, isNamed ? 128 : 32);
  choice_.offer(PieceKind::Summary, path,
                isNamed  ? PieceChoice::kRequired
                : isTime ? PieceChoice::kFirst
                         : kSummaryWorth * presence,
                summary.takeSummary());

  const bool hasMany = values->entryCount() >= kManyEntries;
  const bool hasIds = summary.hasStrings() && hasMany && values->hasTokens();
  std::optional<PackedColumn> column =
      RolePath::parse(path) ? std::nullopt : packColumn(*values, head_.blocks, budget_ / 2);
  const bool hasColumn = column.has_value();
  if (column) {
    const double worth = isTime || isNamed                 ? kTimeColumnWorth
                         : hasIds || !summary.hasStrings() ? kIdOrNumberColumnWorth
                         : hasMany                         ? kProseColumnWorth
                                                           : kColumnWorth;
    // Where a field is rare, its summary already rules out most blocks.
    choice_.offer(column->kind, path, worth * presence * std::sqrt(presence),
                  std::move(column->bytes));
  }

  const bool isSought = summary.hasStrings() ? hasMany || !hasColumn || isNamedLikeId(path)
                                             : values->entryCount() == 0 && !summary.hasFloats();
  if (!summary.wantsFilters() || !(isNamed || isSought)) return;
  const bool isId = hasIds || (isNamedLikeId(path) && (summary.hasStrings() || !hasColumn));
  const double worth = isNamed ? PieceChoice::kRequired
                       : isId  ? kIdFilterWorth * std::sqrt(presence)
                               : kOtherFilterWorth * presence;
  offerFilters(PieceKind::ValueFilter, path, worth, summary.emptyFilters(isNamed ? 20 : 16),
               &summary);
}

// Values are hashed only for the filters that are chosen.
void StripeBuild::offerFilters(PieceKind kind, const std::string& path, double worth,
                               FilterRows rows, SummaryPacker* filler) {
  const uint64_t size = rows.size();
  choice_.offer({kind, path, worth, size, [rows = std::move(rows), filler](Buffer& out) mutable {
                   if (filler != nullptr) filler->fill(rows);
                   return rows.pack(out);
                 }});
}

BuiltStripe StripeBuild::result() && {
  return std::move(choice_).choose(std::move(head_), budget_, Shredder::bearsOnRole);
}

}  // namespace cborseek
