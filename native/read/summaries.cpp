#include "read/summaries.hpp"

namespace cborseek {
namespace {

std::vector<Block> loadBlocks(const Snapshot& log) {
  if (!log.itemsIndexed()) return {};
  const std::optional<Buffer> packed = log.loadExtension(kChecksumsExtension);
  if (!packed) return {};
  std::optional<std::vector<Block>> blocks = unpackBlocks(packed->view(), log.data());
  if (!blocks || blocks->empty() || blocks->back().items.end != log.items().count()) return {};
  return std::move(*blocks);
}

}  // namespace

bool Summaries::areIn(const Snapshot& log) {
  const auto first = log.extensions().lower_bound(kSummaryPrefix);
  return first != log.extensions().end() && first->first.starts_with(kSummaryPrefix);
}

uint64_t Summaries::unloadedBytes(std::string_view path) {
  const auto sizeOf = [&](std::string_view name) {
    const auto entry = log_.extensions().find(name);
    return entry == log_.extensions().end() ? 0 : entry->second.bytes.size();
  };
  const std::string name = summaryName(path);
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return log_.source().size();
  return (blocks_ ? 0 : sizeOf(kChecksumsExtension.name)) +
         (fields_.contains(name) ? 0 : sizeOf(name));
}

std::span<const Block> Summaries::blocks() {
  const std::scoped_lock lock(mutex_);
  if (!blocks_) blocks_ = loadBlocks(log_);
  return *blocks_;
}

const FieldSummary* Summaries::field(std::string_view path) {
  const std::string name = summaryName(path);
  if (!log_.extensions().contains(name) || blocks().empty()) return nullptr;
  const std::span<const Block> described = blocks();

  const std::scoped_lock lock(mutex_);
  auto known = fields_.find(name);
  if (known == fields_.end()) {
    const std::optional<Buffer> packed = log_.loadExtension({name, kSummaryVersion});
    known =
        fields_
            .emplace(name, packed ? FieldSummary::unpack(packed->view(), described) : std::nullopt)
            .first;
  }
  const std::optional<FieldSummary>& summary = known->second;
  return summary ? &*summary : nullptr;
}

}  // namespace cborseek
