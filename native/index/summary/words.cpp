#include "index/summary/words.hpp"

#include "index/summary/packing.hpp"

namespace cborseek {

void appendWordGroup(Buffer& out, const WordGroup& group) {
  for (const uint64_t count : {group.blocks, group.lines, group.unknown, group.numbered})
    appendCount(out, count);
}

std::optional<std::vector<WordGroup>> unpackWordGroups(ByteView packed, uint64_t blocks) {
  try {
    std::vector<WordGroup> groups;
    for (Unpacker in(packed); !in.done(); blocks -= groups.back().blocks) {
      groups.push_back({in.count(std::min(blocks, kMostRowFilters)), in.count(UINT32_MAX),
                        in.count(), in.count()});
      Unpacker::require(groups.back().blocks != 0);
    }
    return groups;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace cborseek
