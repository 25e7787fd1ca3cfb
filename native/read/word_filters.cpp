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
    size += group.lines * group.rowBytes();
    if (size > rows->second.bytes.size()) return nullptr;
  }
  if (log.checkpoint() == nullptr) {
    filters->source_ = &log.content();
    filters->begin_ = rows->second.bytes.begin;
    return filters;
  }
  std::optional<Buffer> all = log.loadExtension({rowsName, kWordsVersion});
  if (!all) return nullptr;
  filters->loaded_ = std::make_unique<MemorySource>(std::move(*all));
  filters->source_ = filters->loaded_.get();
  return filters;
}

// Nothing if it is damaged, or an append has replaced it. The window is just the row.
std::optional<Window> WordFilters::row(size_t group, uint64_t line) const {
  const uint64_t size = groups_[group].rowBytes();
  const uint64_t offset = offsets_[group] + line * size;
  try {
    source_->want({begin_ + offset, begin_ + offset + size});
    Window window = source_->stableWindow({begin_ + offset, begin_ + offset + size}, 0);
    window.bytes = window.bytes.subspan(begin_ + offset - window.begin, size);
    const ByteView lines = window.bytes.first(size - sizeof(uint64_t));
    if (xxh64(lines, offset) == cborseek::load<uint64_t>(&window.bytes[lines.size()]))
      return window;
  } catch (const Error& error) {
    if (error.code != code::kFileChanged && error.code != code::kBadCompression) throw;
  } catch (const NotFetched&) {
    // The plan is made again once all its rows have come, which they then do together.
    return {};
  }
  return {};
}

uint64_t WordFilters::probe(size_t group, uint64_t hash) const {
  const auto [blocks, lines, unknown, numbered] = groups_[group];
  if (lines == 0) return unknown;
  const BloomProbe wanted(hash);
  const std::optional<Window> stored = row(group, wanted.lineAmong(lines));
  if (!stored) return UINT64_MAX;
  uint64_t passing = unknown;
  for (uint64_t block = 0; block < blocks; ++block) {
    const auto line = cborseek::load<BloomLine>(&stored->bytes[block * sizeof(BloomLine)]);
    passing |= static_cast<uint64_t>(wanted.isIn(line)) << block;
  }
  return passing;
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
