// The order of an aggregate's rows: by `orderBy`, and then by the keys.
#pragma once

#include "query/groups/groups.hpp"

namespace cborseek {

// A run for a `Ranking`, of the groups that are within the limit.
Buffer sortGroups(const Aggregation& aggregation, const Groups& groups, uint8_t partition);

// The partition and the number of the group that a key of such a run stands for.
std::pair<uint8_t, uint32_t> groupOfSortKey(ByteView key);

}  // namespace cborseek
