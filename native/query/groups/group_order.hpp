// The order of an aggregate's rows: by `orderBy`, and then by the keys.
#pragma once

#include "query/groups/groups.hpp"

namespace cborseek {

// A run for a `Ranking`, of the groups that are within the limit.
Buffer sortGroups(const Aggregation& aggregation, const Groups& groups, size_t partition);

// The group that a key of such a run stands for.
GroupId groupOfSortKey(ByteView key);

}  // namespace cborseek
