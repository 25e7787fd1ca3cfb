#include "read/summaries.hpp"

#include <set>

#include "read/legacy/summaries.hpp"

namespace cborseek {
namespace {

class GroupedFilters final : public BlockFilters {
 public:
  void ruleOut(std::span<const BloomProbe> probes, Span blocks,
               std::span<uint8_t> out) const override {
    for (const FilterGroup& group : groups) {
      const Span wanted{std::max(group.blocks.begin, blocks.begin),
                        std::min(group.blocks.end, blocks.end)};
      if (wanted.begin >= wanted.end) continue;
      const uint64_t passing = group.passing(probes);
      for (uint64_t block = wanted.begin; block < wanted.end; ++block)
        out[block - blocks.begin] = ~passing >> (block - group.blocks.begin) & 1;
    }
  }

  std::vector<FilterGroup> groups;
};

// A summary assumes no time zone, so a time without one leaves its block unknown.
FieldSummary::Derivation derivationOf(Role role, const FieldSource& source,
                                      const TimeRules& times) {
  return {[role, hint = source.hint, zoneless = TimeRules(times.unit(), {})](const Scalar& value) {
            return sureMeaningOf(role, value, hint, zoneless);
          },
          source.isSole};
}

// A writer that was asked for `$time` or `$level` itself has read it by the standard rules.
bool takesOwnSummary(const FieldSet& fields, size_t number) {
  return fields.isDerived(number) && fields.namedPath(number).empty() &&
         (fields.roleOf(number) != Role::Time || !fields.rules().times.unit());
}

// What is left of that under a zone, which may give a record a time that it lacked. An early time
// is a small number, to which the query may then prefer another field.
FieldSummary::Derivation ownTimesInAnyZone() {
  return {[](const Scalar& value) {
    return TimeRules::isEarly(value.instant) ? std::nullopt : std::optional(value);
  }};
}

}  // namespace

bool Summaries::areIn(const Snapshot& log) {
  return log.startIndexed() && (Stripes::areIn(log) || legacy::coverageOf(log).namesPaths());
}

Summaries::Summaries(const Snapshot& log, uint64_t records) : log_(log), stripes_(log) {
  for (const StripeHead& head : stripes_.heads()) {
    if (head.blocks.front().items.end > records) break;
    firstBlocks_.push_back(blocks_.size());
    for (const Block& block : head.blocks) {
      if (block.items.end <= records) blocks_.push_back(block);
    }
  }
  if (Stripes::areIn(log)) return;
  const std::vector<CheckedBlock> older =
      legacy::blocksOf(log).value_or(std::vector<CheckedBlock>());
  if (!older.empty() && older.back().items.end <= records)
    blocks_.assign(older.begin(), older.end());
}

std::vector<std::string> Summaries::paths() const {
  if (!Stripes::areIn(log_)) return legacy::coverageOf(log_).fields;
  std::set<std::string> paths;
  for (const StripeHead& head : stripes()) {
    for (const StripePiece& piece : head.pieces) {
      const std::string& path = head.paths[piece.path].text;
      // A writer adds a role's own beside that of a named field.
      const bool isAdded =
          RolePath::parse(path) && !std::ranges::binary_search(stripes_.coverage().fields, path);
      if (piece.kind == PieceKind::Summary && !isAdded) paths.insert(path);
    }
  }
  return {paths.begin(), paths.end()};
}

Summaries::FieldKey Summaries::keyOf(const FieldSet& fields, size_t number) {
  if (!fields.roleOf(number)) return {fields.path(number), "", std::nullopt, false};
  const TimeRules& times = fields.rules().times;
  return {fields.path(number), fields.namedPath(number), times.unit(), times.hasZone()};
}

const FieldSummary* Summaries::field(const FieldSet& fields, size_t number) {
  if (blocks_.empty()) return nullptr;
  FieldKey key = keyOf(fields, number);
  const std::scoped_lock lock(mutex_);
  auto known = fields_.find(key);
  if (known == fields_.end()) {
    auto loaded = stripes().empty() ? loadOlderField(fields, number) : loadField(fields, number);
    known = fields_.emplace(std::move(key), std::move(loaded)).first;
  }
  return known->second.get();
}

std::unique_ptr<FieldSummary> Summaries::loadField(const FieldSet& fields, size_t number) const {
  struct Wanted {
    std::optional<FieldSource> source;
    const StripePiece* piece = nullptr;
    bool isOwn = false;
  };
  const std::optional<Role> role = fields.roleOf(number);
  std::vector<Wanted> all;
  for (const StripeHead& head : stripes()) {
    Wanted& wanted = all.emplace_back();
    if (takesOwnSummary(fields, number))
      wanted.piece = head.find(PieceKind::Summary, fields.path(number));
    wanted.isOwn = wanted.piece != nullptr;
    if (!wanted.isOwn) wanted.source = sourceIn(head, fields, number);
    if (wanted.source && !wanted.source->isAbsent)
      wanted.piece = head.find(PieceKind::Summary, wanted.source->path);
    // A remote file then fetches them together.
    const auto place = wanted.piece != nullptr ? stripes_.placeOf(all.size() - 1, *wanted.piece)
                                               : Stripes::Place();
    if (place.source != nullptr) place.source->want(place.bytes);
  }

  auto summary = std::make_unique<FieldSummary>();
  auto filters = std::make_unique<GroupedFilters>();
  bool saysAny = false;
  for (size_t stripe = 0; stripe < all.size(); ++stripe) {
    const auto& [source, piece, isOwn] = all[stripe];
    const std::span<const Block> blocks = stripes()[stripe].blocks;
    std::optional<Buffer> packed = piece != nullptr ? stripes_.load(stripe, *piece) : std::nullopt;
    const bool isAbsent = source && source->isAbsent;
    saysAny = saysAny || isAbsent || packed;
    if (isAbsent) {
      summary->addMissing(blocks);
    } else if (!packed) {
      summary->addUnknown(blocks.size());
    } else if (isOwn && role == Role::Time && fields.rules().times.hasZone()) {
      const auto derivation = ownTimesInAnyZone();
      summary->add(std::move(*packed), blocks, {&derivation});
    } else if (role && source) {
      const auto derivation = derivationOf(*role, *source, fields.rules().times);
      summary->add(std::move(*packed), blocks, {&derivation});
    } else {
      summary->add(std::move(*packed), blocks, {});
      if (const auto group = filtersOf(stripe, PieceKind::ValueFilter, fields.path(number)))
        filters->groups.push_back(*group);
    }
  }
  summary->filters = std::move(filters);
  return saysAny ? std::move(summary) : nullptr;
}

// Only the name that is tried first says by itself what a role's value is.
std::unique_ptr<FieldSummary> Summaries::loadOlderField(const FieldSet& fields,
                                                        size_t number) const {
  const std::optional<Role> role = fields.roleOf(number);
  if (!role) return legacy::loadSummary(log_, fields.path(number), blocks_, nullptr);
  const std::string& named = fields.namedPath(number);
  const RoleName& first = namesOf(*role).front();
  const FieldSource source{.path = named.empty() ? first.path : named,
                           .hint = named.empty() ? first.hint : hintOfNamed(*role, named),
                           .isSole = false};
  const auto derivation = derivationOf(*role, source, fields.rules().times);
  return legacy::loadSummary(log_, source.path, blocks_, &derivation);
}

std::optional<FilterGroup> Summaries::filtersOf(size_t stripe, PieceKind kind,
                                                std::string_view path) const {
  const StripeHead& head = stripes()[stripe];
  const StripePiece* piece = head.find(kind, path);
  const Stripes::Place place =
      piece != nullptr ? stripes_.placeOf(stripe, *piece) : Stripes::Place();
  const uint64_t lines = place.bytes.size() / rowBytes(head.blocks.size());
  if (piece == nullptr || lines == 0) return {};
  const size_t first = firstBlocks_[stripe];
  return FilterGroup{
      {first, first + head.blocks.size()}, lines, {place.source, place.bytes, piece->hash}};
}

std::span<const FilterGroup> Summaries::words(std::string_view path) {
  const std::scoped_lock lock(mutex_);
  auto known = words_.find(path);
  if (known != words_.end()) return known->second.groups;
  Words loaded;
  if (stripes().empty())
    loaded.groups = legacy::loadWords(log_, path, blocks_.size(), loaded.owner);
  for (size_t stripe = 0; stripe < stripes().size(); ++stripe) {
    if (const auto group = filtersOf(stripe, PieceKind::WordFilter, path))
      loaded.groups.push_back(*group);
  }
  return words_.emplace(path, std::move(loaded)).first->second.groups;
}

uint64_t Summaries::unloadedBytes(const FieldSet& fields, size_t number) {
  // A row of a filter and a piece each take a read, which costs about as much as so many bytes.
  constexpr uint64_t kReadBytes = 512;
  constexpr uint64_t kSummaryBytesPerBlock = 24;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return log_.source().size();
  if (stripes().empty())
    return legacy::bytesOf(log_, fields.path(number)) + legacy::bytesOf(log_, "");
  const bool isLoaded = fields_.contains(keyOf(fields, number));
  return stripes().size() * kReadBytes + (isLoaded ? 0 : blocks_.size() * kSummaryBytesPerBlock);
}

std::unique_ptr<const StoredColumn> Summaries::column(size_t stripe,
                                                      const StripePiece& piece) const {
  std::optional<Buffer> packed = stripes_.load(stripe, piece);
  return packed ? StoredColumn::unpack(std::move(*packed), stripes()[stripe].blocks) : nullptr;
}

}  // namespace cborseek
