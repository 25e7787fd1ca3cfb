#include "read/word_filters.hpp"

#include "read/summaries.hpp"

namespace cborseek {

std::vector<std::string> wordPaths(const Snapshot& file) {
  return pathsNamed(file, kWordGroupsPrefix, kWordsVersion);
}

std::unique_ptr<const WordFilters> WordFilters::load(const Snapshot& log, std::string_view path,
                                                     uint64_t blocks) {
  const std::string rowsName = wordRowsName(path);
  const auto rows = log.extensions().find(rowsName);
  const auto packed = log.loadExtension({wordGroupsName(path), kWordsVersion});
  auto groups = packed ? unpackWordGroups(packed->view(), blocks) : std::nullopt;
  if (!groups || rows == log.extensions().end()) return nullptr;

  auto filters = std::make_unique<WordFilters>();
  filters->groups_ = std::move(*groups);
  uint64_t size = 0;
  for (const WordGroup& group : filters->groups_) {
    filters->offsets_.push_back(size);
    size += group.lines * rowBytes(group.blocks);
    if (size > rows->second.bytes.size()) return nullptr;
  }
  if (log.checkpoint() == nullptr) {
    filters->rows_ = {&log.content(), rows->second.bytes};
    return filters;
  }
  std::optional<Buffer> all = log.loadExtension({rowsName, kWordsVersion});
  if (!all) return nullptr;
  filters->loaded_ = std::make_unique<MemorySource>(std::move(*all));
  filters->rows_ = {filters->loaded_.get(), {0, filters->loaded_->size()}};
  return filters;
}

std::optional<Window> WordFilters::row(size_t group, uint64_t line) const {
  const uint64_t blocks = groups_[group].blocks;
  return rows_.row(offsets_[group] + line * rowBytes(blocks), blocks);
}

uint64_t WordFilters::probe(size_t group, uint64_t hash) const {
  const WordGroup& described = groups_[group];
  if (described.lines == 0) return described.unknown;
  const BloomProbe wanted(hash);
  const std::optional<Window> stored = row(group, wanted.lineAmong(described.lines));
  return stored ? described.unknown | passingIn(stored->bytes, wanted) : UINT64_MAX;
}

bool WordFilters::copyRows(size_t groups, Buffer& out) const {
  for (size_t group = 0; group < groups; ++group) {
    for (uint64_t line = 0; line < groups_[group].lines; ++line) {
      const std::optional<Window> stored = row(group, line);
      if (!stored) return false;
      out.append(stored->bytes);
    }
  }
  return true;
}

}  // namespace cborseek
