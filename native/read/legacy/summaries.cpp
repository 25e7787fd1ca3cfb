#include "read/legacy/summaries.hpp"

#include "cbor/value/fields.hpp"
#include "index/stripe/packing.hpp"
#include "read/legacy/filters.hpp"

namespace cborseek::legacy {
namespace {

// Each of these names is followed by a field's path.
constexpr std::string_view kSummary = "summary:";
constexpr std::string_view kFilterRows = "filterRows:";
constexpr std::string_view kWordGroups = "words:";
constexpr std::string_view kWordRows = "wordRows:";

std::string nameOf(std::string_view prefix, std::string_view path) {
  return std::string(prefix).append(path);
}

bool isPath(std::string_view text) {
  try {
    FieldSet().add(text);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::vector<std::string> pathsNamed(const Snapshot& file, std::string_view prefix,
                                    uint64_t lastVersion) {
  std::vector<std::string> paths;
  for (const auto& [name, entry] : file.extensions()) {
    if (!name.starts_with(prefix) || entry.version == 0 || entry.version > lastVersion) continue;
    std::string path = name.substr(prefix.size());
    if (paths.size() < kMostNamedPaths && isPath(path)) paths.push_back(std::move(path));
  }
  return paths;
}

}  // namespace

bool hasBlocks(const Snapshot& file) {
  return kChecksumsExtension.in(file.extensions()).has_value();
}

std::optional<std::vector<CheckedBlock>> blocksOf(const Snapshot& file) {
  const std::optional<Buffer> packed = file.loadExtension(kChecksumsExtension);
  if (!packed) return {};
  const Checkpoint* checkpoint = file.checkpoint();
  return checkpoint != nullptr ? unpackBlocks(packed->view(), {0, checkpoint->end()}, true)
                               : unpackBlocks(packed->view(), file.data());
}

Coverage coverageOf(const Snapshot& file) {
  if (file.options().kind != FileKind::Sequence) return {};
  return {true, pathsNamed(file, kSummary, 2), pathsNamed(file, kWordGroups, 1)};
}

void requireSoundBlocks(const Snapshot& file) {
  if (!file.frame() || !hasBlocks(file)) return;
  const std::optional<std::vector<CheckedBlock>> blocks = blocksOf(file);
  if (!blocks) throw Error(code::kBadIndex, "its checksums are damaged");
  const StableSource stable(file.source(), StableSource::kScan);
  Reader in(stable);
  for (const CheckedBlock& block : *blocks) {
    if (block.matches(in)) continue;
    throw Error(code::kBadIndex,
                "the block of records " + std::to_string(block.items.begin) + " to " +
                    std::to_string(block.items.end - 1) + " does not match its checksum",
                block.bytes.begin);
  }
}

std::vector<std::string> damagedPaths(const Snapshot& log) {
  const std::vector<CheckedBlock> checked = blocksOf(log).value_or(std::vector<CheckedBlock>());
  const std::vector<Block> blocks(checked.begin(), checked.end());
  std::vector<std::string> damaged;
  if (blocks.empty() || !log.frame()) return damaged;
  const Coverage coverage = coverageOf(log);
  for (const std::string& path : coverage.fields) {
    if (!loadSummary(log, path, blocks, nullptr)) damaged.push_back(path);
  }
  for (const std::string& path : coverage.words) {
    std::unique_ptr<const Source> owner;
    if (loadWords(log, path, blocks.size(), owner).empty())
      damaged.push_back(nameOf(kWordGroups, path));
  }
  return damaged;
}

uint64_t bytesOf(const Snapshot& log, std::string_view path) {
  const auto sizeOf = [&](std::string_view prefix) {
    const auto entry = log.extensions().find(nameOf(prefix, path));
    return entry == log.extensions().end() ? 0 : entry->second.bytes.size();
  };
  // A probe reads a share of the rows, but a checkpoint's are loaded whole.
  constexpr uint64_t kRowsPerProbe = 16;
  return sizeOf(kSummary) +
         (sizeOf(kWordRows) + sizeOf(kFilterRows)) / (log.frame() ? kRowsPerProbe : 1);
}

std::unique_ptr<FieldSummary> loadSummary(const Snapshot& log, std::string_view path,
                                          std::span<const Block> blocks,
                                          const FieldSummary::Derivation* derivation) {
  const std::string name = nameOf(kSummary, path);
  const bool isFirstVersion = ExtensionId{name, 1}.in(log.extensions()).has_value();
  try {
    std::optional<Buffer> packed = log.loadExtension({name, isFirstVersion ? 1U : 2U});
    if (!packed) return nullptr;
    const size_t size = beforeOwnHash(packed->view()).size();
    const std::optional<Span> rows = ExtensionId{nameOf(kFilterRows, path), 1}.in(log.extensions());
    auto filters = std::make_unique<Filters>(
        blocks.size(), rows && log.frame()
                           ? StoredRows{&log.content(), *rows, ownHashOf(packed->view())}
                           : StoredRows());
    packed->truncate(size);

    auto summary = std::make_unique<FieldSummary>();
    const auto takeFilter = [&](Unpacker& in, size_t block) { filters->take(in, block); };
    if (!summary->add(std::move(*packed), blocks, {derivation, takeFilter})) return nullptr;
    filters->arrange();
    if (derivation == nullptr) summary->filters = std::move(filters);
    summary->omitsDerived = isFirstVersion;
    return summary;
  } catch (const Error&) {
    return nullptr;
  }
}

std::vector<FilterGroup> loadWords(const Snapshot& log, std::string_view path, uint64_t blocks,
                                   std::unique_ptr<const Source>& owner) {
  const std::string rowsName = nameOf(kWordRows, path);
  try {
    const std::optional<Span> stored = ExtensionId{rowsName, 1}.in(log.extensions());
    const std::optional<Buffer> packed = log.loadExtension({nameOf(kWordGroups, path), 1});
    if (!stored || !packed) return {};
    // A checkpoint has the rows in pieces, so they are joined.
    if (log.checkpoint() != nullptr)
      owner = std::make_unique<MemorySource>(log.loadExtension({rowsName, 1}).value_or(Buffer()));
    StoredRows rest{owner ? owner.get() : &log.content(), owner ? Span{0, owner->size()} : *stored};

    std::vector<FilterGroup> groups;
    uint64_t first = 0;
    for (Unpacker in(beforeOwnHash(packed->view())); !in.done();) {
      const uint64_t count = in.count(std::min(blocks - first, kMostRowFilters));
      const FilterGroup& group = groups.emplace_back(
          FilterGroup{{first, first + count}, in.count(UINT32_MAX), rest, in.count(), in.count()});
      const uint64_t size = group.lines * rowBytes(count);
      Unpacker::require(count != 0 && size <= rest.bytes.size());
      first += count;
      rest.bytes.begin += size;
      rest.salt += size;
    }
    return groups;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace cborseek::legacy
