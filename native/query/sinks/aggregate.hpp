#pragma once

#include "query/sinks/rows.hpp"

namespace cborseek {

// Adds all the matches of a planned scan to `groups`.
void collectGroups(Scan& scan, Groups& groups, Progress& progress);

// One map for each group, sorted by `orderBy` and then by the keys, up to the aggregation's limit.
Rows groupRows(const Groups& groups);

}  // namespace cborseek
