// Sets up index builders, so that writing, sealing, appending, patching and recovery all keep the
// same things in a frame.
#pragma once

#include "cursor/snapshot.hpp"

namespace cborseek {

// All that a frame is to hold.
struct IndexPlan {
  IndexOptions index;
};

// For data whose first item will stand at `begin`.
std::unique_ptr<IndexBuilder> startBuilder(const IndexPlan& plan, uint64_t begin);

// Goes on after the last item of a log whose `itemsIndexed()`, keeping what its frame holds.
std::unique_ptr<IndexBuilder> resumeBuilder(const IndexPlan& plan, const Snapshot& log);

// The plan that indexes rewritten data as this file was indexed. Its stride is 0 if it has no
// frame.
IndexPlan planOf(const Snapshot& file);

}  // namespace cborseek
