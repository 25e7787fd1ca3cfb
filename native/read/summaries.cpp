#include "read/summaries.hpp"

namespace cborseek {
namespace {

bool isPath(std::string_view text) {
  try {
    FieldSet().add(text);
    return true;
  } catch (const Error&) {
    return false;
  }
}

// A query can do without what an append has replaced.
template <class Load>
auto unlessReplaced(Load load) -> decltype(load()) {
  try {
    return load();
  } catch (const Error& error) {
    if (error.code != code::kFileChanged) throw;
    return {};
  }
}

std::optional<Buffer> loadSummary(const Snapshot& file, std::string_view path) {
  return file.loadExtension({summaryName(path), summaryVersion(file, path)});
}

// They have no source if the summary holds its own filters.
StoredRows filterRowsOf(const Snapshot& file, std::string_view path) {
  const std::optional<Span> rows =
      ExtensionId{filterRowsName(path), kFilterRowsVersion}.in(file.extensions());
  return rows && file.frame() ? StoredRows{&file.content(), *rows} : StoredRows();
}

std::vector<Block> loadBlocks(const Snapshot& log) {
  if (!log.startIndexed()) return {};
  std::optional<std::vector<Block>> blocks = unlessReplaced([&] { return storedBlocks(log); });
  if (!blocks || !describeItems(*blocks, log)) return {};
  return std::move(*blocks);
}

}  // namespace

bool hasBlocks(const Snapshot& file) {
  return kChecksumsExtension.in(file.extensions()).has_value();
}

bool describeItems(std::span<const Block> blocks, const Snapshot& log) {
  if (blocks.empty()) return false;
  const uint64_t end = blocks.back().items.end;
  const Checkpoint* checkpoint = log.checkpoint();
  return checkpoint != nullptr ? end <= checkpoint->positions().count()
                               : end == log.items().count();
}

std::optional<std::vector<Block>> storedBlocks(const Snapshot& file) {
  const std::optional<Buffer> packed = file.loadExtension(kChecksumsExtension);
  if (!packed) return {};
  const Checkpoint* checkpoint = file.checkpoint();
  return checkpoint != nullptr ? unpackBlocks(packed->view(), {0, checkpoint->end()}, true)
                               : unpackBlocks(packed->view(), file.data());
}

std::vector<std::string> pathsNamed(const Snapshot& file, std::string_view prefix,
                                    uint64_t version) {
  std::vector<std::string> paths;
  if (file.options().kind != FileKind::Sequence) return paths;
  for (const auto& [name, entry] : file.extensions()) {
    if (!name.starts_with(prefix) || entry.version == 0 || entry.version > version) continue;
    std::string path = name.substr(prefix.size());
    if (paths.size() < kMostSummaries && isPath(path)) paths.push_back(std::move(path));
  }
  return paths;
}

std::vector<std::string> summarizedPaths(const Snapshot& file) {
  return pathsNamed(file, kSummaryPrefix, kSummaryVersion);
}

bool hasSummaries(const Snapshot& file) {
  return !summarizedPaths(file).empty() || !wordPaths(file).empty();
}

uint64_t summaryVersion(const Snapshot& file, std::string_view path) {
  return ExtensionId{summaryName(path), 1}.in(file.extensions()) ? 1 : kSummaryVersion;
}

std::optional<Buffer> loadWholeSummary(const Snapshot& file, std::string_view path,
                                       std::span<const Block> blocks) {
  std::optional<Buffer> packed = loadSummary(file, path);
  const StoredRows rows = filterRowsOf(file, path);
  if (!packed || rows.source == nullptr) return packed;
  const auto split = FieldSummary::unpack(packed->view(), blocks, kSummaryVersion, rows);
  if (!split) return {};
  return joinFilters(packed->view(), split->filterPlaces(blocks.size()), split->rows());
}

bool Summaries::areIn(const Snapshot& log) {
  const auto lists = [&](std::string_view prefix) {
    const auto first = log.extensions().lower_bound(prefix);
    return first != log.extensions().end() && first->first.starts_with(prefix);
  };
  return log.startIndexed() && (lists(kSummaryPrefix) || lists(kWordGroupsPrefix));
}

uint64_t Summaries::unloadedBytes(std::string_view path) {
  const auto sizeOf = [&](std::string_view name) {
    const auto entry = log_.extensions().find(name);
    return entry == log_.extensions().end() ? 0 : entry->second.bytes.size();
  };
  const std::string name = summaryName(path);
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return log_.source().size();
  // A probe reads a share of the rows, but a checkpoint's are loaded whole.
  constexpr uint64_t kRowsPerProbe = 16;
  const uint64_t rows = sizeOf(wordRowsName(path)) + sizeOf(filterRowsName(path));
  return (blocks_ ? 0 : sizeOf(kChecksumsExtension.name)) +
         (log_.frame() ? rows / kRowsPerProbe : rows) + (fields_.contains(name) ? 0 : sizeOf(name));
}

std::span<const Block> Summaries::blocks() {
  const std::scoped_lock lock(mutex_);
  if (!blocks_) blocks_ = loadBlocks(log_);
  return *blocks_;
}

const WordFilters* Summaries::words(std::string_view path) {
  if (!log_.extensions().contains(wordGroupsName(path))) return nullptr;
  const uint64_t described = blocks().size();
  const std::scoped_lock lock(mutex_);
  auto known = words_.find(std::string(path));
  if (known == words_.end())
    known =
        words_
            .emplace(path, unlessReplaced([&] { return WordFilters::load(log_, path, described); }))
            .first;
  return known->second.get();
}

std::optional<std::string> Summaries::sourceOf(const FieldSet& fields, size_t number) const {
  const auto ifStored = [&](std::string_view path) {
    return log_.extensions().contains(summaryName(path)) ? std::optional(std::string(path))
                                                         : std::nullopt;
  };
  const std::optional<Role> role = fields.roleOf(number);
  if (!role) return ifStored(fields.path(number));
  // Only the name that is tried first says by itself what the role's value is.
  const std::string& named = fields.namedPath(number);
  if (!named.empty()) return role != Role::Message ? ifStored(named) : std::nullopt;
  // The role's own summary was made by the standard rules.
  const bool takesOwn = role != Role::Time || !fields.rules().times.unit();
  if (auto own = takesOwn ? ifStored(pathOf(*role)) : std::nullopt) return own;
  return role != Role::Message ? ifStored(namesOf(*role).front().path) : std::nullopt;
}

const FieldSummary* Summaries::field(const FieldSet& fields, size_t number) {
  const std::optional<Role> role = fields.roleOf(number);
  if (!role) return field(fields.path(number));
  const std::optional<std::string> source = sourceOf(fields, number);
  const FieldSummary* stored = source ? field(*source) : nullptr;
  if (!source || stored == nullptr) return nullptr;
  const TimeRules& times = fields.rules().times;
  const bool isOwn = source == pathOf(*role);
  if (isOwn && (role != Role::Time || !times.hasZone())) return stored;

  const bool isNamed = !fields.namedPath(number).empty();
  const RoleHint hint = isNamed ? hintOfNamed(*role, *source) : namesOf(*role).front().hint;
  // With no zone, so that the result serves queries with any.
  const TimeRules zoneless(times.unit(), {});
  const auto meaningOf = [&](const Scalar& value) {
    // An early time is a small number, to which a zone may make a query prefer another field.
    if (isOwn && TimeRules::isEarly(value.instant)) return std::optional<Scalar>();
    return sureMeaningOf(*role, value, hint, zoneless);
  };
  const auto keepsOrder = [&](double least, double most) {
    return TimeRules().shareUnit(least, most);
  };
  const std::span<const Block> described = blocks();
  const std::scoped_lock lock(mutex_);
  const auto key = std::tuple(*role, *source, hint.trust, times.unit());
  auto known = derived_.find(key);
  if (known == derived_.end())
    known = derived_.emplace(key, stored->derived(described, meaningOf, keepsOrder)).first;
  return &known->second;
}

const FieldSummary* Summaries::field(std::string_view path) {
  const std::string name = summaryName(path);
  const auto entry = log_.extensions().find(name);
  if (entry == log_.extensions().end()) return nullptr;
  if (const std::scoped_lock lock(mutex_); !blocks_) log_.content().want(entry->second.bytes);
  if (blocks().empty()) return nullptr;
  const std::span<const Block> described = blocks();

  const std::scoped_lock lock(mutex_);
  auto known = fields_.find(name);
  if (known == fields_.end()) {
    const std::optional<Buffer> packed = unlessReplaced([&] { return loadSummary(log_, path); });
    known = fields_
                .emplace(name, packed ? FieldSummary::unpack(packed->view(), described,
                                                             summaryVersion(log_, path),
                                                             filterRowsOf(log_, path))
                                      : std::nullopt)
                .first;
  }
  const std::optional<FieldSummary>& summary = known->second;
  return summary ? &*summary : nullptr;
}

}  // namespace cborseek
